import type { OpenApi, Operation, Risk } from "../../../api/openapi";
import { type Example, exampleOf } from "./example";
import { type Field, fieldsOf, flatten, schemaOf } from "./fields";

export type Tool = {
  name: string;
  path: string;
  /** Where it also answers a GET, with its input in the query. */
  getPath: string | undefined;
  title: string;
  description: string;
  scope: string;
  mode: string;
  risk: Risk;
  input: Field[];
  output: Field[];
  example: Example;
};

export type Group = { anchor: string; title: string; tools: Tool[] };

export function groupsOf(openApi: OpenApi): Group[] {
  const { tags, paths } = openApi;
  const routes = Object.entries(paths);
  const getPathOf = ({ operationId }: Operation): string | undefined =>
    routes.find(([, { get }]) => get?.operationId === `get_${operationId}`)?.[0];
  return tags.map(({ name }) => ({
    // No tool's name has a hyphen, so the two kinds of anchor cannot collide.
    anchor: `group-${name}`,
    title: name === "nft" ? "NFTs" : name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " "),
    tools: routes.flatMap(([path, { post }]) =>
      post?.tags.includes(name) ? toolOf(openApi, path, getPathOf(post), post) : [],
    ),
  }));
}

function toolOf(openApi: OpenApi, path: string, getPath: string | undefined, operation: Operation): Tool {
  const answer = operation.responses["200"].content["application/json"].schema;
  return {
    name: operation.operationId,
    path,
    getPath,
    title: operation.summary,
    description: operation.description,
    scope: operation["x-scope"],
    mode: operation["x-mode"],
    risk: operation["x-risk"],
    input: flatten(fieldsOf(operation.requestBody.content["application/json"].schema)),
    output: fieldsOf(schemaOf(answer.properties?.data)),
    example: exampleOf(operation, openApi),
  };
}

/** The tools that match every word of the query. A group with none is left out. */
export function filterGroups(groups: Group[], query: string): Group[] {
  const words = query.toLowerCase().split(/\s+/);
  function matches({ path, getPath, title, description, scope, mode }: Tool, group: Group): boolean {
    const text = [path, getPath, title, description, scope, mode, group.title].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  }
  return groups
    .map((group) => ({ ...group, tools: group.tools.filter((tool) => matches(tool, group)) }))
    .filter(({ tools }) => tools.length > 0);
}

export function countTools(groups: Group[]): number {
  return groups.reduce((count, { tools }) => count + tools.length, 0);
}

import { Agent, LEGACY, MODERN } from "../support/agent.js";
import { test as base, expect } from "./support/fixtures.js";

for (const era of [MODERN, LEGACY]) {
  const test = base.extend({
    client: async ({ manifest, customer }, use) => {
      const { client } = await new Agent(era).connectWithKey(manifest.mcp_url, customer.api_key);
      await use(client);
      await client.close();
    },
  });

  test(`a ${era} client reads every resource that it is shown`, async ({ client }) => {
    const { resources } = await client.listResources();

    expect(resources.map(({ name }) => name)).toEqual(
      expect.arrayContaining(["nft-market", "action-card", "price-chart", "trace-graph"]),
    );
    for (const { uri, mimeType } of resources) {
      const { contents } = await client.readResource({ uri });
      expect(contents).toMatchObject([{ uri, mimeType, text: expect.stringMatching(/\w/) }]);
    }
  });

  test(`a ${era} client gets every prompt, with its arguments filled in`, async ({ client }) => {
    const { prompts } = await client.listPrompts();

    expect(prompts.map(({ name }) => name)).toContain("safe_buy");
    for (const { name, arguments: wanted = [] } of prompts) {
      const values = Object.fromEntries(wanted.map(({ name }) => [name, `my-${name}`]));
      const { messages } = await client.getPrompt({ name, arguments: values });
      expect(messages).toMatchObject([{ role: "user", content: { type: "text" } }]);
      for (const value of Object.values(values)) expect(messages[0].content.text).toContain(value);
    }
  });
}

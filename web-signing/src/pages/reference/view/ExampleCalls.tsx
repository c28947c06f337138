import type { ReactNode } from "react";
import { CopyField } from "../../../ui/CopyField";
import type { Example } from "../flow/example";
import { Prose } from "./Prose";

export function ExampleCalls({ tool, example }: { tool: string; example: Example }): ReactNode {
  const { earlier, curl, hasBlanks, changesSomething } = example;
  const own = <CopyField label={`example of ${tool}`} text={curl} />;
  return (
    <>
      {changesSomething && (
        <p className="hint">
          This example acts on your account. The same id never runs twice, and reloading this page gives a new
          one.
        </p>
      )}
      {earlier.map((call, position) => (
        <Call key={call.tool} number={position + 1} instruction={call.instruction}>
          <CopyField label={`call ${position + 1} before ${tool}`} text={call.curl} />
        </Call>
      ))}
      {earlier.length === 0 ? (
        own
      ) : (
        <Call number={earlier.length + 1} instruction={`Call \`${tool}\`.`}>
          {own}
        </Call>
      )}
      {hasBlanks && (
        <p className="hint">
          Replace each <code>{"<…>"}</code> with the field that it names, from the <code>data</code> of that
          call’s answer.
        </p>
      )}
    </>
  );
}

type Props = { number: number; instruction: string; children: ReactNode };

function Call({ number, instruction, children }: Props): ReactNode {
  return (
    <div className="stack tight">
      <p>
        <strong>Call {number}.</strong> <Prose text={instruction} />
      </p>
      {children}
    </div>
  );
}

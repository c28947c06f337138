import "./consent.css";
import { type ReactNode, useState } from "react";
import { api } from "../../api/client";
import { goTo, useSearchParams } from "../../lib/navigation";
import { useTask } from "../../lib/useTask";
import { Form } from "../../ui/Form";
import { Notice } from "../../ui/Notice";
import { Page } from "../../ui/Page";
import { TextField } from "../../ui/TextField";

/** A code from the link is only filled in. The person must still compare it with their machine's, and go on. */
export default function DevicePage(): ReactNode {
  const linked = useSearchParams().get("user_code");
  const [code, setCode] = useState(linked ?? "");
  const task = useTask(["user_code"]);

  async function enter(): Promise<void> {
    const { request } = await api.enterCode({ user_code: code });
    goTo(`/consent/${request}`);
  }

  return (
    <Page title="Connect a machine">
      <div className="heading">
        <h1>Connect a machine to your account</h1>
      </div>
      <div className="card">
        <section className="stack code-entry">
          <Notice tone="caution">
            <strong>Never enter a code that somebody else sent you.</strong> It would connect their machine to
            your account. Use only a code that your own machine showed when you started signing in.
          </Notice>
          <Form
            action="Continue"
            busy={task.busy}
            ready={code.trim() !== ""}
            onSubmit={() => task.run(enter)}
          >
            <TextField
              label="Code"
              value={code}
              onChange={(typed) => {
                setCode(typed);
                task.clear();
              }}
              hint={
                linked
                  ? "Check that your machine shows this same code."
                  : "Enter the ten letters that your machine shows. You choose what it may do on the next page."
              }
              error={task.faults.user_code}
            />
            {task.error && <Notice tone="danger">{task.error}</Notice>}
          </Form>
        </section>
      </div>
    </Page>
  );
}

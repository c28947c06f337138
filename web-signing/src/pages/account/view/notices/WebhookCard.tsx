import { type ReactNode, useState } from "react";
import { Disclosure } from "../../../../ui/Disclosure";
import { Form } from "../../../../ui/Form";
import { TextField } from "../../../../ui/TextField";
import { useChannels } from "../../flow/channels";
import { useFormChange } from "../../flow/useChange";
import { Card } from "../Card";
import { ChangeProgress } from "../ChangeProgress";
import { NewSecret } from "../NewSecret";
import { ChannelSection } from "./ChannelSection";

export function WebhookCard(): ReactNode {
  const { channels, refresh } = useChannels();
  const webhook = channels.channels.find(({ medium }) => medium === "webhook");
  const [secret, setSecret] = useState<string | null>(null);

  function onSet(newSecret: string | null): void {
    setSecret(newSecret);
    void refresh();
  }

  return (
    <Card title="Webhook" lead={<p className="hint">Send signed messages to a program of your own.</p>}>
      {secret !== null && <NewSecret noun="signing secret" secret={secret} onSaved={() => setSecret(null)} />}
      {webhook && <ChannelSection channel={webhook} onRemoved={() => setSecret(null)} />}
      {secret === null && <NewUrl replaces={webhook !== undefined} onSet={onSet} />}
    </Card>
  );
}

function NewUrl({
  replaces,
  onSet,
}: {
  replaces: boolean;
  onSet: (secret: string | null) => void;
}): ReactNode {
  const [url, setUrl] = useState("");
  const change = useFormChange(["url"], onSet);
  return (
    <section>
      <Disclosure summary={replaces ? "Replace it" : "Set a webhook"}>
        <div className="stack">
          <Form
            action="Save the webhook"
            busy={change.busy}
            ready={url.trim() !== ""}
            onSubmit={() => change.submit({ kind: "set_webhook", url })}
          >
            <TextField
              label="Its URL"
              value={url}
              error={change.faults.url}
              onChange={(text) => {
                setUrl(text);
                change.drop();
              }}
              hint={
                replaces ? "You get a new secret, and unsent messages are dropped." : "A public https URL."
              }
            />
          </Form>
          <ChangeProgress change={change} />
        </div>
      </Disclosure>
    </section>
  );
}

import "./notices.css";
import type { ReactNode } from "react";
import { accountApi } from "../../../../api/account";
import { useRead } from "../../../../lib/useRead";
import { ChannelsContext } from "../../flow/channels";
import { Columns } from "../Columns";
import { ReadProgress } from "../ReadProgress";
import { DevicesCard } from "./DevicesCard";
import { InboxCard } from "./InboxCard";
import { TelegramCard } from "./TelegramCard";
import { WebhookCard } from "./WebhookCard";

/** Short, because somebody who sends a test or links a chat watches for the outcome. */
const REFRESH_MS = 2_500;

export function Notices(): ReactNode {
  const live = useRead({ queryKey: ["channels"], queryFn: accountApi.channels, refetchInterval: REFRESH_MS });
  const { value: channels, update } = live;
  return (
    <>
      <ReadProgress of={live} />
      {channels && (
        <ChannelsContext value={{ channels, update }}>
          <Columns
            left={<InboxCard />}
            right={
              <>
                <DevicesCard />
                <TelegramCard />
                <WebhookCard />
              </>
            }
          />
        </ChannelsContext>
      )}
    </>
  );
}

import type { ReactNode } from "react";
import { operatorApi } from "../../../api/operator";
import type { CustomerStanding } from "../../../api/types";
import { date } from "../../../format/time";
import { useRead } from "../../../lib/useRead";
import { Address } from "../../../ui/Address";
import { Fact } from "../../../ui/Fact";
import { figure } from "../flow/figures";
import { goTo, usePlace } from "../flow/place";
import { Entry } from "./Entry";
import { Link } from "./Link";
import { Panel } from "./Panel";
import { Pending } from "./Pending";
import { Search } from "./Search";
import { StandingTag, Suspension } from "./Suspension";

/** The most that the server lists. */
const LONGEST_LIST = 100;

export function Customers(): ReactNode {
  const { find } = usePlace();
  return (
    <>
      <Search label="A customer’s wallet or id" />
      <Found key={find} find={find} />
    </>
  );
}

function Found({ find }: { find: string }): ReactNode {
  const {
    value: customers,
    error,
    reread,
  } = useRead({ queryKey: ["customers", find], queryFn: () => operatorApi.customers(find) });
  if (!customers) return <Pending error={error} />;

  // One who is reinstated leaves the list of the suspended, so the page follows them.
  async function showChanged(id: string): Promise<void> {
    if (find) await reread();
    else goTo({ section: "customers", find: id });
  }

  return (
    <Panel title={find ? "Customer" : "Suspended customers"}>
      {customers.length === 0 && (
        <p className="hint">
          {find
            ? "No customer has that id."
            : "Nobody is suspended. Find a customer by any of their wallets."}
        </p>
      )}
      {customers.length === LONGEST_LIST && (
        <p className="hint">The newest {LONGEST_LIST}. Search for any other.</p>
      )}
      {customers.map((customer) => (
        <Customer key={customer.id} customer={customer} onChanged={() => showChanged(customer.id)} />
      ))}
    </Panel>
  );
}

type Props = { customer: CustomerStanding; onChanged: () => Promise<void> };

function Customer({ customer, onChanged }: Props): ReactNode {
  const { id, wallets, connections, clients_paused, suspended_because, created_at } = customer;
  const suspended = suspended_because !== null;
  return (
    <Entry title={<code>{id}</code>} tag={<StandingTag suspended={suspended} />}>
      <dl className="facts aligned">
        {suspended && (
          <Fact label="Suspended for">
            <bdi>{suspended_because}</bdi>
          </Fact>
        )}
        <Fact label="Wallets">
          {wallets.map((wallet) => (
            <div className="listed" key={wallet}>
              <Address value={wallet} />
            </div>
          ))}
        </Fact>
        <Fact label="Clients and keys" note={clients_paused && "The customer has paused them all."}>
          {figure(connections)}
        </Fact>
        <Fact label="Joined">{date(created_at)}</Fact>
      </dl>
      <div className="controls">
        <Link to={{ section: "actions", find: id }}>Their actions</Link>
        <Link to={{ section: "audit", find: id }}>Their audit trail</Link>
      </div>
      <Suspension subject={{ customer: id }} suspended={suspended} onChanged={onChanged} />
    </Entry>
  );
}

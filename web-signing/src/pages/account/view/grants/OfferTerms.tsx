import type { ReactNode } from "react";
import { useChainName } from "../../../../account/useChainName";
import type { GrantOffer, GrantPlace, SpenderView } from "../../../../api/types";
import { exactDollars } from "../../../../format/amount";
import { Address } from "../../../../ui/Address";
import { Fact } from "../../../../ui/Fact";
import { useDashboard } from "../../flow/dashboard";
import { isInForce, spenderAt } from "../../flow/grants/places";
import { forOwner } from "../../flow/orders";
import { walletLabel } from "../../flow/wallets";

type Props = { offer: GrantOffer; place: GrantPlace; spenders: SpenderView[] | undefined };

/** All that the owner agrees to by making a grant. */
export function OfferTerms({ offer, place, spenders }: Props): ReactNode {
  const { account } = useDashboard();
  const others = spenderAt(spenders, place)?.grants.filter(isInForce) ?? [];
  const isReplacement = others.some(({ id }) => id === offer.id);
  return (
    <>
      <p>
        <strong>
          <bdi dir="ltr">{forOwner(offer.terms)}</bdi>
        </strong>
      </p>
      <dl className="facts">
        <Fact label="From" note={`On ${useChainName(place.chain)}`}>
          {walletLabel(account, place.wallet)}
        </Fact>
        <Fact label="Spender" note="Your wallet should show this address.">
          <Address value={offer.spender} />
        </Fact>
        {offer.float_amount !== null && (
          <Fact label="Gas float" note="You send this next, and get back what fees do not use.">
            {offer.float_amount}
          </Fact>
        )}
      </dl>
      <div className="inset caution">
        <p>
          <bdi dir="ltr">{offer.risk}</bdi>
        </p>
        {others.length > 0 && (
          <p>
            {isReplacement
              ? "This takes the place of the wallet’s present allowance for that token."
              : "That is on top of the wallet’s other grants."}
          </p>
        )}
      </div>
      {offer.switches_on && (
        <p className="hint">
          This also turns unattended trading on, for up to{" "}
          {exactDollars(account.preferences.per_action_limit_usd)} an action and{" "}
          {exactDollars(account.preferences.daily_limit_usd)} in 24 hours.
        </p>
      )}
    </>
  );
}

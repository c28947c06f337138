//! A contract, such as a Safe, exists only where it was deployed. What is sent to its address on another chain is
//! usually lost.

use countersign_providers::Chain;
use countersign_rules::{address::Address, recipient::ChainId, refusal::Refusal, report::Warning};
use countersign_store::accounts::address_book::Entry;
use futures::future::{Either, join_all, ready, select, try_join};

use crate::{Market, screening::SCREENING_INCOMPLETE};

const ON_OTHER_CHAIN: &str = "recipient_on_other_chain";
/// How the code of a plain wallet begins once it has delegated under EIP-7702. Its key works on every chain.
const DELEGATION_PREFIX: [u8; 3] = [0xef, 0x01, 0x00];

impl Market {
    /// Why the recipient may not exist on this chain.
    pub async fn doubt_of_recipient(
        &self,
        chain: &Chain,
        recipient: Address,
        address_book: &[Entry],
    ) -> Result<Option<Warning>, Refusal> {
        let entries = || address_book.iter().filter(|entry| entry.address == recipient);
        if !entries().any(|entry| entry.chain_id.is_some_and(|id| id.is(chain.info.chain_id)))
            && let Some((alias, id)) = entries().find_map(|entry| Some((&entry.alias, entry.chain_id?)))
        {
            let message = format!(
                "The address book has {recipient} as \"{alias}\" on {}, and this pays it on {}, where it may be nobody's.",
                self.chain_name(id),
                chain.info.name
            );
            return Ok(Some(Warning::new(ON_OTHER_CHAIN, message)));
        }
        self.doubt_from_code(chain, recipient).await
    }

    /// Of any chain, whether this server has it or not.
    pub fn chain_name(&self, chain_id: ChainId) -> String {
        let known = self.chains.iter().find(|chain| chain_id.is(chain.info.chain_id));
        known.map_or_else(|| format!("chain {chain_id}"), |chain| chain.info.name.clone())
    }

    async fn doubt_from_code(&self, chain: &Chain, recipient: Address) -> Result<Option<Warning>, Refusal> {
        let others: Vec<&Chain> = self
            .chains
            .iter()
            .map(AsRef::as_ref)
            .filter(|other: &&Chain| other.is_configured() && other.key() != chain.key())
            .collect();
        let key = (chain.key().clone(), recipient);
        if others.is_empty() || self.alive.contains_key(&key) {
            return Ok(None);
        }
        let here = Box::pin(try_join(chain.code(recipient), chain.nonce(recipient)));
        let elsewhere = join_all(others.iter().map(|other| other.unless_down(other.code(recipient))));
        // A recipient that shows life here does not have to wait for another chain's node.
        let ((code, sent), codes) = match select(here, elsewhere).await {
            Either::Left((here, asking)) => (here?, Either::Left(asking)),
            Either::Right((codes, here)) => (here.await?, Either::Right(ready(codes))),
        };
        if !code.is_empty() || sent.nonce > 0 {
            self.alive.insert(key, ()).await;
            return Ok(None);
        }
        let codes = codes.await;
        let mut unread = None;
        for (other, code) in others.iter().zip(codes) {
            let (there, here) = (&other.info.name, &chain.info.name);
            match code {
                Ok(code) if code.is_empty() || code.starts_with(&DELEGATION_PREFIX) => {}
                Ok(_) => {
                    let message = format!(
                        "{recipient} is a contract on {there} and does not exist on {here}. What is sent to it here may be lost."
                    );
                    return Ok(Some(Warning::new(ON_OTHER_CHAIN, message)));
                }
                Err(_) => {
                    let message = format!(
                        "{recipient} has never acted on {here}, and {there} could not be asked whether it is a contract that exists only there."
                    );
                    unread = Some(Warning::new(SCREENING_INCOMPLETE, message));
                }
            }
        }
        Ok(unread)
    }
}

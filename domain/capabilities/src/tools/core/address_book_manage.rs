use countersign_rules::{
    address::Address,
    origin::Actor,
    recipient::{Alias, Book, Contact},
    refusal::{ErrorCode, Refusal},
    scope::Scope,
    sentence::Forms,
};
use countersign_store::{
    Tx,
    accounts::address_book::{self, Entry},
    operating::audit::{self, Subject},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    Call,
    tool::{Group, Risk, Spec, Task, Tool},
    views::Summarised,
};

pub struct AddressBookManage;

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Operation {
    Add,
    Remove,
}

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Input {
    operation: Operation,
    alias: Alias,
    /// Needed to add.
    address: Option<Address>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    operation: Operation,
    alias: Alias,
    address: Address,
    trusted: bool,
}

impl Tool for AddressBookManage {
    type Input = Input;
    const SPEC: Spec = Spec {
        id: "address_book_manage",
        title: "Edit the address book",
        description: "Adds or removes an alias. An alias added here is not a trusted recipient.",
        group: Group::Core,
        scope: Scope::Profile,
        risk: Risk::ChangesAccount,
        requirements: &[],
        takes_chain: false,
        forms: Some(Forms {
            verbs: &["add", "save", "remove", "delete", "forget"],
            patterns: &[
                "(add|save) {operation=add} [the] [address] {address:address} [(to|in) [my|the] (address book|contacts)] (as|named|called|under|with [the] (alias|name)) {alias:alias}",
                "(add|save) {operation=add} [a|an|the] [alias|contact] {alias:alias} ~ [as|for|at|with address] {address:address}",
                "(remove|delete|forget) {operation=remove} [the|my] [alias|contact] {alias:alias}",
            ],
            clauses: &["(to|in|from) [my|the] (address book|contacts)"],
            examples: &["add 0x… as rent", "remove rent"],
        }),
    };
}

impl Task for AddressBookManage {
    type Prepared = Input;
    type Output = Summarised<Output>;

    async fn check(call: &Call<'_>, input: &Input) -> Result<(), Refusal> {
        outcome(input, &address_book::list(call.pool(), call.caller.customer).await?).map(drop)
    }

    async fn prepare(_: &Call<'_>, input: Input) -> Result<Input, Refusal> {
        Ok(input)
    }

    async fn commit(call: &Call<'_>, tx: &mut Tx, input: Input) -> Result<Summarised<Output>, Refusal> {
        let customer = call.caller.customer;
        let entries = address_book::lock(tx, customer).await?;
        let output = outcome(&input, &entries)?;
        match output.operation {
            Operation::Add => {
                address_book::add(&mut **tx, customer, &output.alias, output.address, None).await?
            }
            Operation::Remove => {
                for entry in entries
                    .iter()
                    .filter(|entry| entry.alias == output.alias && entry.address == output.address)
                {
                    address_book::remove(&mut **tx, customer, &entry.alias, entry.chain_id).await?;
                }
            }
        }
        let actor = Actor::Client(call.caller.connection);
        audit::record(&mut **tx, Subject::Customer(customer), actor, "address_book_changed", json!(output))
            .await?;
        Ok(Summarised { summary: summary(&output), result: output })
    }
}

fn summary(Output { operation, alias, address, trusted }: &Output) -> String {
    match (operation, trusted) {
        (Operation::Remove, _) => format!("The alias {alias} is removed. It stood for {address}."),
        (Operation::Add, true) => format!("The alias {alias} stands for {address}, and is trusted."),
        (Operation::Add, false) => format!(
            "The alias {alias} stands for {address}. It is not trusted until a day after the person confirms it."
        ),
    }
}

/// What the change would come to, given the book as it stands.
fn outcome(input: &Input, entries: &[Entry]) -> Result<Output, Refusal> {
    let Input { operation, alias, address } = input;
    let invalid = |message: &str| Err(ErrorCode::InvalidInput.because(message));
    let named: Vec<&Entry> = entries.iter().filter(|entry| entry.alias == *alias).collect();
    let (address, trusted) = match (operation, *address, &named[..]) {
        (Operation::Add, None, _) => return invalid("address is needed to add an alias."),
        (Operation::Add, Some(address), _) => {
            let contact = Contact { alias: alias.clone(), address, chain_id: None };
            entries.iter().map(Entry::contact).collect::<Book>().admit(&contact)?;
            (address, named.iter().any(|entry| entry.trusted && entry.chain_id.is_none()))
        }
        (Operation::Remove, _, []) => {
            return Err(ErrorCode::NotFound
                .because(format!("There is no alias {alias}. get_address_book lists them.")));
        }
        (Operation::Remove, Some(address), _) if named.iter().any(|entry| entry.address == address) => {
            (address, false)
        }
        (Operation::Remove, Some(_), _) => {
            return invalid(&format!("The alias {alias} stands for another address."));
        }
        (Operation::Remove, None, [first, others @ ..])
            if others.iter().all(|other| other.address == first.address) =>
        {
            (first.address, false)
        }
        (Operation::Remove, None, _) => {
            return invalid(&format!(
                "The alias {alias} has an address on each of several chains. Give the address to remove."
            ));
        }
    };
    Ok(Output { operation: *operation, alias: alias.clone(), address, trusted })
}

//! Turns a tool's call into a request for the queue, and answers with what comes of it.

use std::time::Duration;

use countersign_app::request::request_id;
use countersign_rules::{
    address::Address,
    asset::ChainKey,
    custody::{Custody, Sender},
    flags::{Flag, Flags},
    ids::{ActionId, ClientRequestId, ConnectionId, CustomerId, RunId},
    origin::Origin,
    refusal::{ErrorCode, Refusal},
};
use countersign_store::{
    events::Topic,
    queue::{
        accepting::{Arrival, Background, NewAction, NewRequest},
        runs::{self, NewRun, Run},
    },
};
use futures::FutureExt;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use crate::{
    Call, Queued,
    arguments::Input,
    registry::{Entry, Handler, TaskHandler, write},
    tool::Access,
    tools::{essence, recipients},
    views::{self, Immediate, RunView, replay_summary},
};

const ACTION_PATIENCE: Duration = Duration::from_secs(10);
/// Most runs are done by then, which spares the client a second call.
const RUN_PATIENCE: Duration = Duration::from_millis(250);

pub(crate) async fn submit(
    call: &Call<'_>,
    entry: &Entry,
    fields: Value,
    repeat_of: Option<ActionId>,
    request: Option<&ClientRequestId>,
) -> Result<Queued, Refusal> {
    let (services, customer, tool) = (call.services, call.caller.customer, entry.spec.id);
    let background = services
        .background(Arrival { customer, tool, client_request_id: request.cloned(), repeat_of })
        .await?;
    // A replay is answered before anything is checked again: the alias or the token may be gone by now.
    if !background.is_replay
        && let Some(queued) = create(call, entry, &background, fields.clone(), repeat_of, request).await?
    {
        return Ok(queued);
    }
    let request = request.ok_or_else(|| Refusal::internal("a request with no id was replayed"))?;
    let earlier = runs::find_by_request(&services.keyed_pool, customer, tool, request).await?;
    let run = same_request(earlier, &call.fingerprint(&fields, repeat_of))?;
    Ok(match run.action_id {
        Some(action) => Queued::Action(
            views::await_action(call, run.id, action, ACTION_PATIENCE, |status| status.is_terminal())
                .await?
                .into(),
        ),
        None => Queued::Run(RunView::new(&run, None).into()),
    }
    .into_replay())
}

/// The run is made and finished in the transaction that makes the change.
pub(crate) async fn at_once(
    call: &Call<'_>,
    tool: &'static str,
    handler: &TaskHandler,
    fields: Value,
    request: &ClientRequestId,
) -> Result<Value, Refusal> {
    let (fingerprint, earlier) = (call.fingerprint(&fields, None), || {
        runs::find_by_request(call.pool(), call.caller.customer, tool, request)
    });
    if earlier().await?.is_none() {
        let prepared =
            call.chain.unless_silent(call.at_one_block((handler.prepare)(call, fields.clone()))).await?;
        let (mut tx, _) = call.services.admit(call.caller).await?;
        let run = RunId(Uuid::now_v7());
        let new = NewRun {
            id: run,
            request: request_id(),
            customer: call.caller.customer,
            connection: call.caller.connection,
            tool,
            client_request_id: Some(request),
            fingerprint: &fingerprint,
            input: &stored_input(call.chain.key(), call.wallet.address, fields, None)?,
        };
        if runs::insert(&mut *tx, &new).await? {
            let result = (handler.commit)(call, &mut tx, prepared).await?;
            runs::finish(&mut *tx, run, Ok(&result)).await?;
            tx.commit().await?;
            return write(Immediate { result, replayed: false });
        }
    }
    let run = same_request(earlier().await?, &fingerprint)?;
    let mut result = run.result.unwrap_or_default();
    result["summary"] = replay_summary(run.created_at, result["summary"].as_str().unwrap_or_default()).into();
    write(Immediate { result, replayed: true })
}

fn same_request(run: Option<Run>, fingerprint: &[u8]) -> Result<Run, Refusal> {
    let run = run.ok_or_else(|| Refusal::internal("a committed run is missing"))?;
    if run.fingerprint != fingerprint {
        return Err(ErrorCode::IdempotencyConflict.because(
            "This client_request_id was already used with other arguments, and nothing new was done. Repeat the first arguments to see that request, or use a new id for a new one.",
        ));
    }
    Ok(run)
}

/// The same for a sentence and its typed fields, and whether the default chain and wallet are named or not.
fn fingerprint(
    chain: &ChainKey,
    other_wallet: Option<Address>,
    fields: &Value,
    repeat_of: Option<ActionId>,
) -> Vec<u8> {
    let repeat_of = repeat_of.map(|action| action.to_string()).unwrap_or_default();
    Sha256::digest(format!("{}{repeat_of}", json!([chain, other_wallet, fields]))).to_vec()
}

/// In whose name a request is made, and where.
pub struct Asker<'a> {
    pub customer: CustomerId,
    pub connection: ConnectionId,
    pub chain: &'a ChainKey,
    pub wallet: Address,
    pub is_default_wallet: bool,
    pub custody: Custody,
    pub spender: Option<Address>,
    pub is_dry_run: bool,
}

impl Call<'_> {
    fn fingerprint(&self, fields: &Value, repeat_of: Option<ActionId>) -> Vec<u8> {
        fingerprint(
            self.chain.key(),
            (!self.wallet.is_canonical).then_some(self.wallet.address),
            fields,
            repeat_of,
        )
    }

    pub fn asker(&self, flags: &Flags) -> Asker<'_> {
        let caller = self.caller;
        Asker {
            customer: caller.customer,
            connection: caller.connection,
            chain: self.chain.key(),
            wallet: self.wallet.address,
            is_default_wallet: self.wallet.is_canonical,
            // What the owner asks for on the account page, their own wallet sends.
            custody: match self.wallet.custody_of_actions() {
                Custody::Permitted if caller.is_owner => Custody::External,
                custody => custody,
            },
            spender: self.wallet.spender,
            is_dry_run: !caller.is_owner
                && (caller.preferences.dry_run || flags.is_on(Flag::DryRun, caller.customer)),
        }
    }
}

/// `None` if a simultaneous call made the run first.
async fn create(
    call: &Call<'_>,
    entry: &Entry,
    background: &Background,
    fields: Value,
    repeat_of: Option<ActionId>,
    client_request_id: Option<&ClientRequestId>,
) -> Result<Option<Queued>, Refusal> {
    let (services, request) =
        (call.services, understand(call, entry, background, fields, repeat_of, client_request_id).await?);
    let (run, action) = (request.run, request.action.as_ref().map(|action| action.id));
    let news = services.events.subscribe(Topic::Run(run));
    if !services.submit(request, background.repeated_essence.as_deref()).await? {
        return Ok(None);
    }
    let Some(action) = action else {
        let load = || services.own_run(call.caller, run);
        let run = services.events.wait_for(Topic::Run(run), RUN_PATIENCE, load, Run::has_ended).await?;
        return Ok(Some(Queued::Run(RunView::new(&run, None).into())));
    };
    services.await_status(news, action, ACTION_PATIENCE, |status| status.is_terminal()).await?;
    Ok(Some(Queued::Action(views::load_action(call, action).await?.into())))
}

/// Refuses bad input, and stores nothing.
pub(crate) async fn understand(
    call: &Call<'_>,
    entry: &Entry,
    background: &Background,
    mut fields: Value,
    repeat_of: Option<ActionId>,
    client_request_id: Option<&ClientRequestId>,
) -> Result<NewRequest, Refusal> {
    let call = &Call { address_book: Some(&background.address_book), ..*call };
    // Getting out is always possible.
    if !call.caller.is_owner && entry.access != Access::Maker {
        call.services.require_room(call.chain.key()).await?;
    }
    // Of the fields as they were given, so that a retry is known whatever a name has come to mean.
    let fingerprint = call.fingerprint(&fields, repeat_of);
    Box::pin(recipients::freeze(call, &mut fields)).await?;
    let (mut first_chain, mut asked) = (None, None);
    let title = match &entry.handler {
        Handler::Transaction(handler) => {
            first_chain = (handler.first_chain)(call, fields.clone())?;
            require_wallet_here(call, first_chain.as_ref())?;
            let title = call
                .chain
                .unless_silent(call.at_one_block((handler.understand)(call, fields.clone())))
                .await?;
            let origin = first_chain
                .as_ref()
                .map_or(Ok(call.chain), |key| call.market().chains.get(key).map(AsRef::as_ref))?;
            let essence = origin
                .unless_silent(
                    origin.at_one_block(0, essence::of(call, origin, entry.spec.id, &fields).boxed()),
                )
                .await?;
            asked = Some(Asked { essence, repeat_of });
            // One word, such as BNB, can select another chain, so the title says when it has.
            let is_default = call.chain.key() == call.market().chains.default_chain().key();
            Some(if is_default { title } else { format!("{title}, on {}", call.chain.info.name) })
        }
        Handler::Task(handler) => call
            .chain
            .unless_silent(call.at_one_block((handler.check)(call, fields.clone())))
            .await
            .map(|()| None)?,
        Handler::Read(_) => return Err(Refusal::internal("a read was submitted")),
    };
    let flags = background.flags.under(&call.services.settings.flags);
    call.caller.require_access(&flags)?;
    let origin = if call.caller.is_owner { Origin::Owner } else { Origin::Client };
    let request = Request {
        tool: entry.spec.id,
        origin,
        fields,
        client_request_id,
        title: title.as_deref(),
        first_chain,
        asked,
        intent: None,
    };
    Ok(NewRequest { fingerprint, ..request.for_queue(&call.asker(&flags))? })
}

pub struct Request<'a> {
    pub tool: &'static str,
    pub origin: Origin,
    /// In their one spelling.
    pub fields: Value,
    pub client_request_id: Option<&'a ClientRequestId>,
    /// Of the action, if it makes one.
    pub title: Option<&'a str>,
    /// Where the action begins, if not on the call's chain.
    pub first_chain: Option<ChainKey>,
    /// `None` for the firing of an order or a snipe, which repeats nothing and which nothing repeats.
    pub asked: Option<Asked>,
    /// The tool's own, if the fields need no resolving.
    pub intent: Option<Value>,
}

/// What tells a repeat of an action from a new one.
pub struct Asked {
    pub essence: Vec<u8>,
    pub repeat_of: Option<ActionId>,
}

impl Request<'_> {
    pub fn for_queue(self, asker: &Asker<'_>) -> Result<NewRequest, Refusal> {
        let Self { tool, origin, fields, client_request_id, title, first_chain, asked, intent } = self;
        let &Asker { customer, connection, chain, wallet, is_default_wallet, custody, spender, is_dry_run } =
            asker;
        let (run, repeat_of) = (RunId(Uuid::now_v7()), asked.as_ref().and_then(|asked| asked.repeat_of));
        let action = title.map(|title| NewAction {
            id: ActionId(Uuid::now_v7()),
            origin,
            custody,
            wallet,
            sender: Sender {
                chain: first_chain.unwrap_or_else(|| chain.clone()),
                address: custody.sender_for(wallet, spender),
            },
            is_dry_run,
            title: title.to_owned(),
            essence: asked.map_or_else(|| run.0.as_bytes().to_vec(), |asked| asked.essence),
            repeat_of,
            intent,
        });
        Ok(NewRequest {
            run,
            request: request_id(),
            customer,
            connection,
            tool,
            client_request_id: client_request_id.cloned(),
            fingerprint: fingerprint(chain, (!is_default_wallet).then_some(wallet), &fields, repeat_of),
            input: stored_input(chain, wallet, fields, repeat_of)?,
            action,
        })
    }
}

fn stored_input(
    chain: &ChainKey,
    wallet: Address,
    fields: Value,
    repeat_of: Option<ActionId>,
) -> Result<Value, Refusal> {
    write(Input { chain: Some(chain.clone()), wallet: Some(wallet), fields, repeat_of, is_preview: false })
}

/// A contract wallet's address can be somebody else's on another chain.
pub fn require_wallet_here(call: &Call<'_>, first_chain: Option<&ChainKey>) -> Result<(), Refusal> {
    let is_elsewhere =
        |own: &&ChainKey| *own != call.chain.key() || first_chain.is_some_and(|first| first != *own);
    if let Some(own) = call.wallet.chain.as_ref().filter(is_elsewhere) {
        let name = &call.market().chains.get(own)?.info.name;
        return Err(ErrorCode::Unsupported
            .because(format!("This contract wallet is linked on {name}, and transacts only there.")));
    }
    call.chain.require_configured()
}

//! `countersign admin reconcile`, and the commands that put right what a backup lacks.

use anyhow::{Context, Result, ensure};
use countersign_app::finding;
use countersign_market::Market;
use countersign_rules::{
    address::Address,
    flags::{Flag, Rollout},
    origin::Actor,
};
use countersign_store::{
    Pool,
    accounts::{customers, withdrawals},
    operating::{flags, restore},
};
use futures::{StreamExt, stream};

use crate::environment::Environment;

const AT_ONCE: usize = 8;
const UNFINISHED: &str = "it is not finished, so run it again";

#[derive(clap::Subcommand)]
pub enum Command {
    /// After restoring a backup: turn safe mode on, hold withdrawals, and stop whatever could run a second time
    Reconcile,
    /// Give an account back an embedded wallet that was made after the restored backup
    RecoverWallet {
        /// The embedded wallet's address
        wallet: Address,
        /// A wallet that its owner has signed in with
        #[arg(long)]
        owner: Address,
        /// The account's oldest wallet at the time, if it is no longer linked. The worker's log names it
        #[arg(long)]
        made_with: Option<Address>,
    },
    /// Unlink a wallet from its account, as its owner did after the restored backup
    Unlink {
        wallet: Address,
        /// The wallet that the owner kept, which is linked if the backup lacks it. The API's log names it
        #[arg(long)]
        successor: Option<Address>,
    },
}

pub async fn run(environment: &Environment, pool: &Pool, command: Command) -> Result<()> {
    match command {
        Command::Reconcile => reconcile(environment, pool).await,
        Command::RecoverWallet { wallet, owner, made_with } => {
            let (keyring, customer) = (environment.worker()?.keyring, finding::owner_of(pool, owner).await?);
            keyring.recover_wallet(pool, customer, wallet, made_with).await?;
            println!("{wallet} is the embedded wallet of {owner}'s account again.");
            Ok(())
        }
        Command::Unlink { wallet, successor } => unlink(pool, wallet, successor).await,
    }
}

async fn unlink(pool: &Pool, wallet: Address, successor: Option<Address>) -> Result<()> {
    ensure!(successor != Some(wallet), "{wallet} cannot be its own successor");
    let Some(customer) = customers::find_any(pool, wallet).await? else {
        // Or whoever has its key could sign in, and be given the embedded wallet of the account that it began.
        customers::note_unlinked(pool, wallet, Actor::Operator).await?;
        println!(
            "No account has {wallet}. It can no longer claim the embedded wallet of one that is newer than the backup; `admin recover-wallet` gives that to its owner."
        );
        return Ok(());
    };
    let mut tx = pool.begin().await?;
    withdrawals::cancel_to(&mut tx, customer, wallet, Actor::Operator).await?;
    customers::lock(&mut tx, customer).await?;
    let linked = customers::plain_wallets(&mut *tx, customer).await?;
    ensure!(
        linked.contains(&wallet),
        "{wallet} is an embedded or a contract wallet, which stays with its account"
    );
    if let Some(new) = successor.filter(|named| !linked.contains(named)) {
        let is_linked = customers::link_as(&mut tx, customer, new, None, Actor::Operator).await?;
        ensure!(is_linked, "{new} belongs to another account, or is an embedded wallet");
    }
    let successor = successor.or(linked.into_iter().find(|other| *other != wallet)).with_context(|| {
        format!(
            "{wallet} is the only wallet that can sign in to its account. Give --successor, which the log names"
        )
    })?;
    customers::unlink(&mut tx, customer, wallet, successor, Actor::Operator).await?;
    tx.commit().await?;
    println!("Unlinked {wallet} from the account of {successor}.");
    Ok(())
}

async fn recover_funded_wallets(environment: &Environment, pool: &Pool, market: &Market) -> Result<()> {
    if environment.get("WALLET_ENCRYPTION_KEYS").is_none() {
        println!(
            "WALLET_ENCRYPTION_KEYS is not set here, so newer embedded wallets were not looked for. Each comes back when its owner creates it again."
        );
        return Ok(());
    }
    let keyring = environment.worker()?.keyring;
    let recover = async |customer| (keyring.recover_funded_wallet(pool, market, customer).await, customer);
    let mut searches = stream::iter(restore::customers_without_embedded_wallet(pool).await?)
        .map(recover)
        .buffer_unordered(AT_ONCE);
    let mut recovered = Vec::new();
    while let Some((found, customer)) = searches.next().await {
        recovered.extend(found.context(UNFINISHED)?.map(|wallet| (wallet, customer)));
    }
    for (wallet, customer) in recovered {
        let owner = customers::plain_wallets(pool, customer).await?.into_iter().next();
        println!(
            "{wallet} was made after the backup, and is back in the account of {}.",
            owner.context(UNFINISHED)?
        );
    }
    Ok(())
}

/// It can be interrupted and run again.
async fn reconcile(environment: &Environment, pool: &Pool) -> Result<()> {
    let market = Market::new(pool.clone(), environment.chains()?);
    let (chains, reason) =
        (&market.chains, Some("restored from a backup; turning this off resumes withdrawals"));
    flags::set(pool, Flag::SafeMode, Rollout::ON, None, flags::Replacing::Any, Actor::Operator, reason)
        .await?;
    withdrawals::hold(pool).await?;
    restore::forget_sign_ins_and_roles(pool).await?;
    println!("Everybody is signed out, and the console has no operators until `admin grant`.");
    let (failed, followed) = restore::halt_actions(pool).await?;
    println!(
        "Safe mode is on, and withdrawals wait. Unsigned actions failed: {failed}. Actions that are followed to the end of their present step: {followed}."
    );

    for key in restore::chains_in_use(pool).await? {
        let missing = || {
            format!(
                "{}_RPC_URL is not set, and embedded wallets have used that chain",
                key.as_str().to_ascii_uppercase()
            )
        };
        chains.get(&key).and_then(|chain| chain.require_configured()).with_context(missing)?;
    }
    recover_funded_wallets(environment, pool, &market).await?;
    let mut suspended = 0;
    for chain in chains.iter().filter(|chain| chain.is_configured()) {
        let read = async |known: restore::KnownNonce| (chain.pending_nonce(known.wallet).await, known);
        let mut nonces =
            stream::iter(restore::known_nonces(pool, chain.key()).await?).map(read).buffered(AT_ONCE);
        while let Some((nonce, known)) = nonces.next().await {
            let nonce = nonce.context(UNFINISHED)?;
            if nonce > known.next_nonce {
                restore::suspend(pool, chain.key(), &known, nonce).await?;
                println!(
                    "{} on {}: transactions that the backup lacks: {}",
                    known.wallet,
                    chain.key(),
                    nonce - known.next_nonce
                );
                suspended += 1;
            }
        }
    }
    println!(
        "Unattended trading was suspended for {suspended} of the wallets. To resume the server and withdrawals: countersign flags set SAFE_MODE off"
    );
    Ok(())
}

use alloy_primitives::Selector;
use countersign_providers::foreign::Function;
use countersign_rules::{address::Address, asset::ChainKey, permission::Permission, refusal::Refusal, typed};
use countersign_store::{
    Tx,
    accounts::{permissions::Granted, sessions::Session},
    secret::Secret,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Change, Need, granting::grant};
use crate::App;

/// `function` is a signature or a selector.
#[derive(Deserialize, Serialize, TS)]
pub struct AllowFunction {
    chain: ChainKey,
    contract: String,
    function: String,
}

impl Change for AllowFunction {
    async fn need(&self, app: &App, _: &mut Tx, _: Session) -> Result<Need, Refusal> {
        let chain = app.services.market.chains.get(&self.chain)?;
        chain.require_code(self.contract()?).await.map_err(|refusal| refusal.at("contract"))?;
        let Granted { permission, signature } = self.granted()?;
        let mut lines = vec![format!(
            "AI clients may call {permission} unattended, with any arguments, within my limits"
        )];
        lines.extend(signature.map(|signature| format!("That function is {signature}")));
        Ok(Need::Signature(lines))
    }

    async fn apply(self, tx: &mut Tx, owner: Session) -> Result<Option<Secret>, Refusal> {
        grant(tx, owner.customer_id, self.granted()?).await?;
        Ok(None)
    }
}

impl AllowFunction {
    fn contract(&self) -> Result<Address, Refusal> {
        typed::read("contract", &self.contract)
    }

    fn granted(&self) -> Result<Granted, Refusal> {
        let (selector, signature) = match self.function.trim().parse::<Selector>() {
            Ok(selector) => (selector, None),
            Err(_) => {
                let function: Function = typed::read("function", &self.function)?;
                (function.selector(), Some(function.signature()))
            }
        };
        let permission =
            Permission::Function { chain: self.chain.clone(), contract: self.contract()?, selector };
        Ok(Granted { permission, signature })
    }
}

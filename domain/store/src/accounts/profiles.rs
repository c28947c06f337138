//! A customer's settings, wallets and address book, as a part of a larger statement.

use countersign_rules::{address::Address, preferences::Preferences};

use super::{address_book::Entry, customers::Wallet};

#[derive(Clone, Debug, serde::Deserialize)]
pub struct Profile {
    pub preferences: Preferences,
    /// The canonical wallet comes first.
    pub wallets: Vec<Wallet>,
    pub address_book: Vec<Entry>,
    pub x_username: Option<String>,
}

impl Profile {
    pub fn is_exported(&self, wallet: Address) -> bool {
        self.wallets.iter().any(|own| own.address == wallet && own.is_exported)
    }
}

macro_rules! profile_json {
    ($customer:literal) => {
        concat!(
            "json_build_object('preferences', (select preferences from customers where id = ",
            $customer,
            "),
                 'x_username', (select username from x_accounts where customer_id = ",
            $customer,
            "),
                 'wallets', array(select to_json(w) from (select ",
            crate::accounts::customers::wallet_columns!(),
            " from wallets where customer_id = ",
            $customer,
            " order by is_canonical desc, linked_at) w),
                 'address_book', ",
            crate::accounts::address_book::address_book_json!($customer),
            ")"
        )
    };
}
pub(crate) use profile_json;

//! Payments as CSV, the columns of Safe's CSV Airdrop among others. Reading takes every row or none.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    amount::AskedAmount,
    asset::TokenName,
    memo::Memo,
    recipient::Recipient,
    refusal::{ErrorCode, Refusal},
    table::{DELIMITERS, Row, heading, rows},
    typed,
};

pub const MAX_BYTES: usize = 256 * 1024;
pub const MOST_PAYMENTS: usize = 50;
/// Of each list, an earlier heading goes before a later one, so an address goes before a name.
const RECIPIENT_HEADINGS: [&str; 12] = [
    "recipientaddress",
    "walletaddress",
    "address",
    "receiver",
    "wallet",
    "recipient",
    "to",
    "payee",
    "account",
    "alias",
    "contact",
    "name",
];
const AMOUNT_HEADINGS: [&str; 6] = ["amount", "quantity", "value", "pay", "payment", "salary"];
const DOLLAR_HEADINGS: [&str; 4] = ["amountusd", "amountinusd", "usd", "dollars"];
const TOKEN_HEADINGS: [&str; 6] = ["tokenaddress", "token", "symbol", "asset", "currency", "coin"];
const MEMO_HEADINGS: [&str; 7] = ["memo", "note", "notes", "reference", "description", "comment", "for"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct Payment {
    /// Symbol or address.
    pub token: TokenName,
    /// "1.5" (shares, for a stock), "$25", "25%" or "all".
    pub amount: AskedAmount,
    /// An address, an alias or an ENS name.
    pub recipient: Recipient,
    /// For the history only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub memo: Option<Memo>,
}

/// For what a row leaves out.
pub struct Defaults<'a> {
    /// The token that the owner chose beside the file.
    pub token: Option<&'a TokenName>,
    /// The native coin, which Safe's format means by an empty `token_address`.
    pub coin: &'a TokenName,
}

#[derive(Clone, Copy)]
struct Columns {
    count: usize,
    /// Then it is probably from a country that writes 1,500 as 1.500.
    has_semicolons: bool,
    recipient: usize,
    amount: usize,
    is_in_dollars: bool,
    token: Option<usize>,
    /// Only Safe's format has it.
    token_type: Option<usize>,
    chain: Option<usize>,
    memo: Option<usize>,
}

/// The first row with headings starts the table. What stands above it is a title. `is_this_chain` takes a name or an id.
pub fn read(
    file: &[u8],
    defaults: &Defaults<'_>,
    is_this_chain: &dyn Fn(&str) -> bool,
) -> Result<Vec<Payment>, Refusal> {
    let invalid = |message: String| ErrorCode::InvalidInput.because(message);
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(file);
    let table = |delimiter| {
        let mut rows = rows(&text, delimiter);
        Some((Columns { has_semicolons: delimiter == b';', ..rows.find_map(|row| headings(&row))? }, rows))
    };
    let (columns, rows) = DELIMITERS.into_iter().find_map(table).ok_or_else(|| {
        invalid("The file has no table of payments. Save it as CSV, with the headings \"recipient\", \"amount\" and \"token\".".to_owned())
    })?;
    if is_malformed {
        return Err(invalid(
            "The file is not in UTF-8, so some letters cannot be read. Save it as \"CSV UTF-8\".".to_owned(),
        ));
    }
    let mut payments = Vec::new();
    for row in rows.filter(|row| !is_total(row, columns) && headings(row).is_none()) {
        let payment = payment(&row, columns, defaults, is_this_chain);
        payments.push(payment.map_err(|refusal| {
            invalid(format!("Row {}: {} Nothing was paid.", row.number, refusal.message))
        })?);
        if payments.len() > MOST_PAYMENTS {
            return Err(invalid(format!("The file has more than {MOST_PAYMENTS} payments. Split it.")));
        }
    }
    if payments.is_empty() {
        Err(invalid("The file has headings and no rows.".to_owned()))
    } else {
        Ok(payments)
    }
}

fn headings(row: &Row) -> Option<Columns> {
    let cells = Vec::from_iter(row.cells.iter().map(|cell| heading(&cell.replace('$', "usd"))));
    let find =
        |known: &[&str]| known.iter().find_map(|heading| cells.iter().position(|cell| cell == heading));
    let units = find(&AMOUNT_HEADINGS);
    Some(Columns {
        count: cells.len(),
        has_semicolons: false,
        recipient: find(&RECIPIENT_HEADINGS)?,
        amount: units.or(find(&DOLLAR_HEADINGS))?,
        is_in_dollars: units.is_none(),
        token: find(&TOKEN_HEADINGS),
        token_type: find(&["tokentype"]),
        chain: find(&["chain", "network", "chainid"]),
        memo: find(&MEMO_HEADINGS),
    })
}

/// A spreadsheet's last line, which adds up the others.
fn is_total(row: &Row, columns: Columns) -> bool {
    let says_so = |cell: &String| matches!(&*heading(cell), "total" | "totals" | "sum" | "grandtotal");
    match row.cells.get(columns.recipient).filter(|cell| !cell.is_empty()) {
        Some(recipient) => says_so(recipient),
        None => row.cells.iter().any(says_so),
    }
}

fn payment(
    row: &Row,
    columns: Columns,
    defaults: &Defaults<'_>,
    is_this_chain: &dyn Fn(&str) -> bool,
) -> Result<Payment, Refusal> {
    let invalid = |message: &str| ErrorCode::InvalidInput.because(message);
    let cell = |at: Option<usize>| row.cells.get(at?).map(String::as_str).filter(|cell| !cell.is_empty());
    if row
        .cells
        .iter()
        .any(|cell| cell.split_once(['\r', '\n']).is_some_and(|(_, rest)| rest.contains([',', ';', '\t'])))
    {
        return Err(invalid("A quotation mark is not closed, so it takes in the rows below."));
    }
    if row.cells.iter().skip(columns.count).any(|cell| !cell.is_empty()) {
        return Err(invalid(
            "It has more cells than there are headings. Put an amount that has a comma in quotation marks.",
        ));
    }
    if cell(columns.token_type).is_some_and(|kind| !["erc20", "native"].contains(&&*heading(kind))) {
        return Err(invalid("Only tokens and the native coin can be paid from a file."));
    }
    if cell(columns.chain).is_some_and(|chain| !is_this_chain(chain)) {
        return Err(invalid("It is for another network than the one that is chosen."));
    }
    let written = cell(Some(columns.amount)).ok_or_else(|| invalid("It has no amount."))?;
    let is_symbol = |word: &str| {
        word.bytes().all(|b| b.is_ascii_alphabetic()) && !typed::amount(written).starts_with('$')
    };
    let (number, unit) = written.rsplit_once(' ').filter(|(_, unit)| is_symbol(unit)).unzip();
    let number = typed::fine_amount(number.unwrap_or(written))?;
    let is_grouping =
        |(whole, rest): (&str, &str)| whole.len() <= 3 && !whole.starts_with('0') && rest.len() == 3;
    if columns.has_semicolons
        && number.split_once(['.', ',']).is_some_and(is_grouping)
        && written.matches(['.', ',']).count() == 1
    {
        return Err(invalid(
            "Its amount could have decimals or thousands. Write it with no mark for thousands, or with a fourth decimal.",
        ));
    }
    let amount = match number.parse()? {
        AskedAmount::Units(_) if columns.is_in_dollars => format!("${number}").parse()?,
        amount @ (AskedAmount::Units(_) | AskedAmount::Dollars(_)) => amount,
        AskedAmount::Percent(_) | AskedAmount::All => return Err(invalid("Give the amount as a number.")),
    };
    let (named, unit) =
        (cell(columns.token).map(str::parse).transpose()?, unit.map(str::parse::<TokenName>).transpose()?);
    if named.is_some() && unit.is_some() && named != unit {
        return Err(invalid("Its amount names another token than its token does."));
    }
    let fallback = if columns.token_type.is_some() { Some(defaults.coin) } else { defaults.token };
    Ok(Payment {
        token: named
            .or(unit)
            .or(fallback.cloned())
            .ok_or_else(|| invalid("It names no token. Add a column \"token\", or choose one."))?,
        amount,
        recipient: cell(Some(columns.recipient)).ok_or_else(|| invalid("It has no recipient."))?.parse()?,
        memo: cell(columns.memo).map(str::parse).transpose()?,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const FRIEND: &str = "0x70997970C51812dc3A010C7d01b50e0d17dc79C8";

    fn payments(file: &str) -> Result<Vec<String>, String> {
        let defaults = Defaults { token: None, coin: &"ETH".parse().unwrap() };
        let read = read(file.replace("FRIEND", FRIEND).as_bytes(), &defaults, &|chain| chain == "base");
        let told = |Payment { token, amount, recipient, memo }| {
            format!(
                "{amount} {token} {recipient} {}",
                Option::map_or(memo, String::new(), |memo| memo.to_string())
            )
            .replace(FRIEND, "FRIEND")
        };
        read.map(|all| all.into_iter().map(told).collect()).map_err(|refusal| refusal.message)
    }

    #[test]
    fn a_file_as_people_save_it_gives_the_same_payments() {
        for file in [
            "recipient,amount,token,memo\nFRIEND,1250.5,USDG,March\n",
            "\u{feff}Payroll\r\n\r\nName; Wallet Address ;AMOUNT;Currency;Note\r\nDesign;FRIEND;1.250,50;usdg;March\r\n;;;;\r\nTotal;;1.250,50;;\r\n",
            "To\tAmount\tReference\nFRIEND\t1,250.50 USDG\tMarch",
            "address,amount,token,memo,chain\nFRIEND,\"1,250.50\",$USDG,March,base,,",
        ] {
            assert_eq!(payments(file), Ok(vec!["1250.5 USDG FRIEND March".to_owned()]), "{file}");
        }
        assert_eq!(
            payments("token_type,token_address,receiver,amount,id\nnative,,FRIEND,0.5,").unwrap(),
            ["0.5 ETH FRIEND "]
        );
        assert_eq!(payments("alias,Amount ($),token\nrent,20,ETH").unwrap(), ["$20 ETH rent "]);
    }

    #[test]
    fn what_could_be_misread_names_its_row_and_its_cause() {
        for (file, cause) in [
            ("recipient,token,amount\nFRIEND,USDG,1,250", "Row 2: It has more cells"),
            ("recipient;amount;token\n\nFRIEND;1,250;USDG", "Row 3:"),
            ("recipient;amount;token\nFRIEND;1.250;USDG", "decimals or thousands"),
            ("recipient,amount\nFRIEND,5", "names no token"),
            ("recipient,amount,token\nFRIEND,5 ETH,USDG", "another token"),
            ("recipient,amount,token\nFRIEND,all,USDG", "as a number"),
            ("recipient,amount,token\nFRIEND,-5,USDG", "negative"),
            ("recipient,amount,token,chain\nFRIEND,5,USDG,bnb", "another network"),
            ("recipient,amount,token,memo\nFRIEND,5,USDG,\"a\nrent,5,USDG,b", "not closed"),
            ("FRIEND,5,USDG", "headings"),
        ] {
            assert!(
                payments(file).as_ref().is_err_and(|message| message.contains(cause)),
                "{file}: {:?}",
                payments(file)
            );
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_row_is_dropped_in_silence(cells in prop::collection::vec("[0-9a-z.,$ ]{0,6}", 1..6)) {
            let rows: String = cells.iter().map(|cell| format!("FRIEND,{cell},USDG\n")).collect();
            if let Ok(all) = payments(&format!("recipient,amount,token\n{rows}")) {
                prop_assert_eq!(all.len(), cells.len());
            }
        }
    }
}

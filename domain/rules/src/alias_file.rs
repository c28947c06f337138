//! An address book as CSV, in the columns that Safe uses. Reading takes every row or none.

use crate::{
    address::Address,
    recipient::{Book, ChainId, Contact},
    refusal::{ErrorCode, Refusal},
    table::{DELIMITERS, Row, heading, rows},
};

pub const MAX_BYTES: usize = 256 * 1024;
const NAME_HEADINGS: [&str; 5] = ["alias", "name", "label", "nickname", "contact"];
const ADDRESS_HEADINGS: [&str; 4] = ["address", "walletaddress", "wallet", "account"];
const CHAIN_HEADINGS: [&str; 8] =
    ["chainid", "networkid", "chain", "network", "blockchain", "chainids", "chains", "networks"];

/// The id of one of this server's chains, by any of its names.
pub type ChainNamed<'a> = &'a dyn Fn(&str) -> Option<u64>;

#[derive(Clone, Copy)]
struct Columns {
    name: usize,
    address: usize,
    chain: Option<usize>,
}

/// What a file would add to an address book.
pub struct Import {
    pub new: Vec<Contact>,
    /// How many of its names the book has already.
    pub unchanged: usize,
}

/// The first row with headings or an address starts the table. What stands above it is a title.
pub fn read(file: &[u8], mut book: Book, chain_named: ChainNamed<'_>) -> Result<Import, Refusal> {
    let (text, ..) = encoding_rs::UTF_8.decode(file);
    let tables = DELIMITERS.into_iter().filter_map(|delimiter| table(rows(&text, delimiter).collect()));
    let (columns, rows) = tables.max_by_key(|(columns, rows)| rows.iter().filter(|row| entry(row, *columns, chain_named).is_ok()).count()).ok_or_else(|| {
        ErrorCode::InvalidInput.because(
            "The file has no table of names and addresses. Save it as CSV, with the headings \"name\" and \"address\".",
        )
    })?;
    let (mut in_file, mut import) = (Book::default(), Import { new: Vec::new(), unchanged: 0 });
    for row in rows {
        let at_fault = |why: String| {
            ErrorCode::InvalidInput.because(format!("Row {}: {why} Nothing was imported.", row.number))
        };
        let contact = entry(&row, columns, chain_named).map_err(|refusal| at_fault(refusal.message))?;
        let admit = |to: &mut Book| to.admit(&contact).map_err(|refusal| at_fault(refusal.message));
        match (admit(&mut in_file)?, admit(&mut book)?) {
            (_, true) => import.new.push(contact),
            (true, false) => import.unchanged += 1,
            (false, false) => {}
        }
    }
    if import.new.is_empty() && import.unchanged == 0 {
        return Err(ErrorCode::InvalidInput.because("The file has headings and no rows."));
    }
    Ok(import)
}

/// With a byte order mark, without which Excel misreads accents. No alias begins as a formula does.
pub fn write(contacts: impl IntoIterator<Item = Contact>) -> Result<Vec<u8>, Refusal> {
    let mut file = csv::Writer::from_writer(Vec::from("\u{feff}"));
    file.write_record(["address", "name", "chainId"]).map_err(Refusal::internal)?;
    for Contact { alias, address, chain_id } in contacts {
        let chain_id = chain_id.map(|id| id.to_string()).unwrap_or_default();
        file.write_record([address.to_string(), alias.to_string(), chain_id]).map_err(Refusal::internal)?;
    }
    file.into_inner().map_err(Refusal::internal)
}

fn table(mut rows: Vec<Row>) -> Option<(Columns, Vec<Row>)> {
    let start = rows.iter().position(|row| {
        headings(row).is_some() || row.cells.iter().any(|cell| Address::is_attempted(cell))
    })?;
    let (columns, skipped) = match headings(&rows[start]) {
        Some(columns) => (columns, start + 1),
        // With no headings to mark the start, two cells above it are a faulty row and no title.
        None => (bare_columns(&rows[start])?, rows.iter().position(|row| bare_columns(row).is_some())?),
    };
    Some((columns, rows.split_off(skipped)))
}

fn headings(row: &Row) -> Option<Columns> {
    let cells: Vec<String> = row.cells.iter().map(|cell| heading(cell)).collect();
    let find =
        |known: &[&str]| known.iter().find_map(|heading| cells.iter().position(|cell| cell == heading));
    Some(Columns {
        name: find(&NAME_HEADINGS)?,
        address: find(&ADDRESS_HEADINGS)?,
        chain: find(&CHAIN_HEADINGS),
    })
}

/// Without headings, a third column would make it a guess.
fn bare_columns(row: &Row) -> Option<Columns> {
    match (0..row.cells.len()).filter(|at| !row.cells[*at].is_empty()).collect::<Vec<_>>()[..] {
        [address, name] if Address::is_attempted(&row.cells[address]) => {
            Some(Columns { name, address, chain: None })
        }
        [name, address] => Some(Columns { name, address, chain: None }),
        _ => None,
    }
}

fn entry(row: &Row, columns: Columns, chain_named: ChainNamed<'_>) -> Result<Contact, Refusal> {
    if row.cells.iter().any(|cell| cell.split_once(['\r', '\n']).is_some_and(|(_, rest)| rest.contains("0x")))
    {
        return Err(
            ErrorCode::InvalidInput.because("A quotation mark is not closed, so it takes in the rows below.")
        );
    }
    let cell = |at: usize, what: &str| {
        row.cells
            .get(at)
            .filter(|cell| !cell.is_empty())
            .ok_or_else(|| ErrorCode::InvalidInput.because(format!("It has no {what}.")))
    };
    let (alias, address) = (cell(columns.name, "name")?.parse()?, cell(columns.address, "address")?.parse()?);
    let chain = columns.chain.and_then(|at| row.cells.get(at)).map(|cell| cell.trim());
    let chain_id = chain
        .filter(|cell| !["", "all", "any", "evm"].iter().any(|every| cell.eq_ignore_ascii_case(every)))
        .map(|cell| chain_named(cell).and_then(ChainId::new).map_or_else(|| cell.parse(), Ok))
        .transpose()?;
    Ok(Contact { alias, address, chain_id })
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const RENT: &str = "0x1111111111111111111111111111111111111111";
    const COLD: &str = "0x2222222222222222222222222222222222222222";

    fn read(file: &[u8]) -> Result<Vec<Contact>, Refusal> {
        Ok(super::read(file, Book::default(), &|name| (name == "Robinhood").then_some(31_337))?.new)
    }

    fn problem(file: &str) -> String {
        read(file.as_bytes()).unwrap_err().message
    }

    #[test]
    fn files_as_spreadsheets_save_them_read_the_same() {
        let clean = read(format!("name,address\nrent,{RENT}\ncold-wallet,{COLD}\n").as_bytes()).unwrap();
        assert_eq!(clean.len(), 2);
        let tabbed = format!("\u{feff}Name\tAddress\r\nRent\t{RENT}\r\nCold Wallet\t{COLD}\r\n");
        let utf16: Vec<u8> = tabbed.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(read(&utf16).unwrap(), clean);
        for file in [
            tabbed,
            format!(
                "sep=;\nMy contacts, 2026;;\n;;\nWallet Address;Notes;ALIAS\n{RENT};\"a;b, c\";rent\n\n {COLD} ;;COLD_WALLET\n;;\n"
            ),
            format!("{RENT}, \"rent\"\r{COLD}, \"cold wallet\"\r{RENT},rent"),
        ] {
            assert_eq!(read(file.as_bytes()).unwrap(), clean, "{file}");
        }
    }

    #[test]
    fn each_row_keeps_its_chain_through_an_export() {
        let file = format!(
            "address,name,chainId\n{RENT},Payroll,31337\n{COLD},Payroll,11155111\n{COLD},\"Ana's Ledger, José\",\n{RENT},Owner #1,Robinhood\n"
        );
        let contacts = read(file.as_bytes()).unwrap();
        let exported = write(contacts.clone()).unwrap();
        assert_eq!(
            str::from_utf8(&exported).unwrap(),
            format!(
                "\u{feff}address,name,chainId\n{RENT},payroll,31337\n{COLD},payroll,11155111\n{COLD},\"ana's-ledger,-josé\",\n{RENT},owner-#1,31337\n"
            )
        );
        assert_eq!(read(&exported).unwrap(), contacts);
        assert!(
            problem(&format!("name,address,Network\nrent,{RENT},Tron"))
                .starts_with("Row 2: \"Tron\" is not a chain")
        );
        assert!(read(&[&b"Jos\xe9,"[..], RENT.as_bytes()].concat()).unwrap_err().message.contains("UTF-8"));
    }

    #[test]
    fn a_row_that_cannot_be_taken_is_named() {
        assert!(
            problem(&format!("name,address\r\n\r\nrent,{RENT}\r\n\r\nrent,{COLD}"))
                .starts_with("Row 5: \"rent\" already stands for")
        );
        assert!(problem("name,address\nrent,1.11111E+39").starts_with("Row 2:"));
        assert!(problem(&format!("name,address\n,{RENT}")).starts_with("Row 2: It has no name."));
        assert!(problem(&format!("rent,home,{RENT}\ncold,{COLD}")).contains("headings"));
        assert!(problem(&format!("rent,1.11111E+39\ncold,{COLD}")).starts_with("Row 1:"));
        assert!(
            problem(&format!("name,address,notes\nrent,{RENT},\"main\ncold,{COLD},x"))
                .starts_with("Row 2: A quotation mark")
        );
        let many: String = (0..501).map(|n| format!("a{n},{RENT}\n")).collect();
        assert!(problem(&many).starts_with("Row 501: The address book holds at most 500"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4663), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_row_is_dropped_or_crossed(count in 1..12usize, delimiter in "[,;\t]", gaps in "(\r?\n){1,3}", has_headings: bool, noise in "[a-zé\",;\t \n]{0,12}") {
            let entries: Vec<Contact> = (1..=count).map(|n| Contact { alias: format!("a{n}").parse().unwrap(), address: format!("0x{n:040}").parse().unwrap(), chain_id: None }).collect();
            let lines = entries.iter().map(|Contact { alias, address, .. }| format!("{alias}{delimiter}{address}{gaps}"));
            let file: String = has_headings.then(|| format!("name{delimiter}address{gaps}")).into_iter().chain(lines).collect();
            prop_assert_eq!(&read(file.as_bytes()).unwrap(), &entries);
            if let Ok(read) = read(format!("{file}{noise}").as_bytes()) {
                prop_assert_eq!(read, entries);
            }
        }
    }
}

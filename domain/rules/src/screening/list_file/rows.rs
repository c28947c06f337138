//! A table with headings, or a line for each entry.

use super::{
    Entry, Fault, Fields, Found, Mark, SEVERAL, Screened, is_foreign_address, parsed, reason, stated,
};
use crate::{
    address::Address,
    table::{DELIMITERS, Row, heading, rows},
};

/// The rows that decide the delimiter, and among which the headings must be.
const SAMPLE: usize = 30;

pub fn read(text: &str, status: Mark, found: &mut Found) -> Result<(), Fault> {
    let layouts = DELIMITERS.into_iter().rev().map(|delimiter| Layout::of(text, delimiter));
    let Some(layout) = layouts.max_by_key(|layout| layout.fit(text)) else { return Ok(()) };
    for row in layout.rows(text) {
        layout.entry(&row, status).and_then(|entry| found.take(entry)).map_err(|why| (row.number, why))?;
    }
    Ok(())
}

struct Layout {
    delimiter: u8,
    /// With the line that they stand on. What is above is a title.
    headings: Option<(usize, Vec<String>, Fields)>,
}

impl Layout {
    fn of(text: &str, delimiter: u8) -> Self {
        let is_asset = |cell: &String| cell.parse::<Screened>().is_ok() || is_foreign_address(cell);
        let is_entry = |row: &Row| !is_comment(row) && row.cells.iter().any(is_asset);
        let headings = |row: Row| {
            let names = names(&row);
            // "# Domains" is a comment, and "#,domain" is not.
            let is_remark = is_comment(&row) && row.cells.iter().filter(|cell| !cell.is_empty()).count() == 1;
            Fields::among(&names).filter(|_| !is_remark).map(|fields| (row.number, names, fields))
        };
        let candidates =
            rows(text, delimiter).take(SAMPLE).take_while(|row| !is_entry(row)).filter_map(headings);
        // The last, since a title may be a word such as "Addresses".
        Self { delimiter, headings: candidates.last() }
    }

    /// A URL may hold a semicolon, so of two delimiters that read as many rows, the one that splits them fits better.
    fn fit(&self, text: &str) -> (usize, usize) {
        let read = self.rows(text).take(SAMPLE).filter(|row| self.entry(row, Mark::Blocked).is_ok());
        read.fold((0, 0), |(rows, cells), row| (rows + 1, cells + row.cells.len()))
    }

    /// Without comments, and without the headings where a long export repeats them.
    fn rows<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Row> {
        let is_above = |row: &Row| {
            self.headings.as_ref().is_some_and(|(line, headings, _)| {
                row.number <= *line || (heading(&row.cells[0]) == headings[0] && names(row) == *headings)
            })
        };
        rows(text, self.delimiter).filter(move |row| !is_above(row) && !self.is_comment(row))
    }

    /// In a table, "#1" may begin a row whose asset stands further on.
    fn is_comment(&self, row: &Row) -> bool {
        let has_asset = |fields: &Fields| {
            fields
                .assets
                .iter()
                .any(|at| *at > 0 && row.cells.get(*at).is_some_and(|cell| cell.parse::<Screened>().is_ok()))
        };
        is_comment(row) && !self.headings.as_ref().is_some_and(|(.., fields)| has_asset(fields))
    }

    fn entry(&self, row: &Row, status: Mark) -> Result<Option<Entry>, String> {
        let mut later_lines = row.cells.iter().flat_map(|cell| cell.split(['\r', '\n']).skip(1));
        if later_lines
            .any(|line| line.split(char::from(self.delimiter)).any(|part| part.parse::<Screened>().is_ok()))
        {
            return Err("A quotation mark is not closed, so it takes in the lines below.".to_owned());
        }
        match &self.headings {
            Some((_, headings, _)) if row.cells.iter().skip(headings.len()).any(|cell| !cell.is_empty()) => {
                Err("It has more cells than there are headings.".to_owned())
            }
            Some((.., fields)) => fields.entry(&row.cells, status),
            None => bare(row, status),
        }
    }
}

fn names(row: &Row) -> Vec<String> {
    row.cells.iter().map(|cell| heading(cell)).collect()
}

fn is_comment(row: &Row) -> bool {
    row.cells[0].starts_with(['#', '!']) || row.cells[0].starts_with("// ")
}

/// One cell is the asset and one may be its status. The others, or what follows a `#`, are its reason.
fn bare(row: &Row, usual: Mark) -> Result<Option<Entry>, String> {
    let line = row.cells.join("\u{1f}").replace(['\t', '\u{a0}'], " ");
    let (line, remark) = line.split_once(" #").or_else(|| line.split_once("\u{1f}#")).unwrap_or((&line, ""));
    // A hosts file sends each name to nowhere.
    let line = ["0.0.0.0", "127.0.0.1"]
        .into_iter()
        .find_map(|nowhere| line.strip_prefix(nowhere)?.strip_prefix([' ', '\u{1f}']))
        .unwrap_or(line);
    let (mut assets, mut status, mut words, mut fault) = (Vec::new(), None, Vec::new(), None);
    for cell in line.split('\u{1f}').map(str::trim).filter(|cell| !cell.is_empty()) {
        match parsed::<Screened>(cell) {
            Ok(asset) => assets.push(asset),
            Err(_) if is_foreign_address(cell) => words.push(cell),
            Err(why) if Address::is_attempted(cell) && !cell.contains(' ') => return Err(why),
            Err(_) if let Some(stated) = stated(cell) => status = Some(stated?),
            Err(why) => {
                fault.get_or_insert(why);
                words.push(cell);
            }
        }
    }
    let is_foreign = words.iter().any(|word| is_foreign_address(word));
    let remark = remark.replace('\u{1f}', ", ");
    let reason = reason(words.into_iter().chain([remark.trim()]).filter(|part| !part.is_empty()));
    match (assets.pop(), assets.is_empty()) {
        // The site may be only where the address was reported.
        (Some(Screened::Site(_)), _) if is_foreign => Err(SEVERAL.to_owned()),
        (Some(asset), true) => Ok(Some(Entry { asset, status: status.unwrap_or(usual), reason })),
        (None, _) if is_foreign => Ok(None),
        (Some(_), false) => Err(SEVERAL.to_owned()),
        (None, _) => Err(format!(
            "{} Begin a comment with #.",
            fault.as_deref().unwrap_or("It names no address or site.")
        )),
    }
}

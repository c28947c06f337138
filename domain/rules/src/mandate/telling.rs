//! The notices that an owner gets of their mandates.

use serde_json::json;

use super::{Changes, Mandate, Status, Telling, Terms};
use crate::notice::{Notice, NoticeKind};

/// One switch can hold many mandates at once, and those share a notice.
pub fn notices(all: &[&Changes]) -> Vec<Notice> {
    let mut groups: Vec<(&Telling, Vec<&Mandate>)> = Vec::new();
    for (telling, mandate) in
        all.iter().filter_map(|changes| Some((changes.telling.as_ref()?, &changes.after)))
    {
        let is_shared = matches!(telling, Telling::Held(hold) if hold.code.is_a_switch());
        let is_alike = |(other, group): &&mut (&Telling, Vec<&Mandate>)| {
            is_shared && *other == telling && group[0].customer_id == mandate.customer_id
        };
        match groups.iter_mut().find(is_alike) {
            Some((_, group)) => group.push(mandate),
            None => groups.push((telling, vec![mandate])),
        }
    }
    groups.iter().map(|(telling, group)| notice(telling, group)).collect()
}

fn notice(telling: &Telling, group: &[&Mandate]) -> Notice {
    let mandate = group[0];
    let (noun, terms) = (mandate.terms.kind().noun(), mandate.in_words());
    let mut data = json!({ "order_ids": Vec::from_iter(group.iter().map(|one| one.name())) });
    let (kind, title, body) = match telling {
        Telling::Held(hold) => {
            data["hold"] = json!(hold);
            match group.len() {
                1 => (
                    NoticeKind::MandateHeld,
                    format!(
                        "Your {noun} {}",
                        if mandate.paused_by.is_some() { "is paused" } else { "needs you" }
                    ),
                    format!("{} It is to {terms}.", hold.message),
                ),
                count => (
                    NoticeKind::MandateHeld,
                    format!("{count} of your orders are held"),
                    format!("Of each of them: {}", hold.message),
                ),
            }
        }
        Telling::Ended(ending) => {
            data["status"] = json!(ending);
            let (what, why) = match ending {
                Status::Completed => ("is complete", "It has done all that it was made for."),
                Status::Expired => ("has expired", "It no longer fires."),
                Status::Exhausted => {
                    ("has given up", "Too many of its firings cost a network fee and did nothing.")
                }
                _ => (
                    "was cancelled",
                    mandate.cancelled_because.as_deref().unwrap_or("It was cancelled on the account page."),
                ),
            };
            let sentences =
                [format!("{why} It was to {terms}.")].into_iter().chain(mandate.word_of_wrapped());
            (NoticeKind::MandateEnded, format!("Your {noun} {what}"), Vec::from_iter(sentences).join(" "))
        }
        Telling::Edited => (
            NoticeKind::MandateHeld,
            format!("An AI client has changed your {noun}"),
            format!("It is now to {terms}."),
        ),
        Telling::Rung(price) => {
            let (label, price) = match &mandate.terms {
                Terms::Alert(alert) => (alert.token.label(), alert.token.unit_price(price).rounded()),
                _ => (noun.to_owned(), price.rounded()),
            };
            data["price_usd"] = json!(price);
            (
                NoticeKind::Alert,
                format!("{label} is at ${price}"),
                format!("The alert was to {}. It has now ended.", mandate.terms),
            )
        }
    };
    let path = if group.len() == 1 { mandate.path() } else { "/account/orders".to_owned() };
    Notice { customer: mandate.customer_id, kind, title, body, path, data }
}

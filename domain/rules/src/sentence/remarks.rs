//! What a person says beside a request, as in "I just got paid, so buy $50 of ETH".
//!
//! A remark is a whole clause that has the shape of a statement or a reason, and has no word that could change the request.

use super::{
    Vocabulary,
    lexer::Word,
    quantity,
    vocabulary::{CONDITIONS, NEGATIONS},
};

const SUBJECTS: &str = "i i'm im i've ive we we're we've my our this that that's it it's its things they everyone everybody people \
someone somebody just got been feeling quick sorry a an the";
/// A clause that begins with one of these gives a reason.
const REASONS: &str = "because since cause cuz";
const TIMES: &str = "monday tuesday wednesday thursday friday saturday sunday weekend january february march april june july august \
september october november december yesterday tomorrow tonight ago noon midnight pm hour hours days week weeks month months year years";
const QUANTITIES: &str = "half third quarter hundred thousand million percent twice double";
/// With one of these, the person may not mean it, or may mean it in some other way.
const RESERVATIONS: &str = "joke joking kidding hypothetical hypothetically pretend imagine suppose maybe might may would could should \
thinking wondering considering curious unsure sure test testing example said says told wait waiting hold only but other another different \
wrong keep keeping rest same wallet wallets account address chain network price limit order slippage fee fees gas cheap cheapest lowest \
first morning evening afternoon night open opens close closes preview simulate simulation quote";
/// What a negation may deny: an opinion, and not the request.
const OPINIONS: &str = "trust like believe";

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|own| own == word)
}

fn clauses(words: &[Word]) -> Vec<&[Word]> {
    let begins_one = |word: &Word| word.plain().is_some_and(|word| word == "so" || is_in(REASONS, word));
    words.chunk_by(|before, word| !before.ends_clause && !begins_one(word)).collect()
}

/// The sentence less its remarks, if it has any. A question changes nothing, so more passes for a remark beside one.
pub fn left_out(words: &[Word], is_question: bool, vocabulary: &Vocabulary) -> Option<Vec<Word>> {
    let clauses = clauses(words);
    let mut kept = Vec::<Word>::new();
    for (at, clause) in clauses.iter().enumerate() {
        let opening = [0, 1].map(|at| quantity::plain_at(clause, at));
        let is_purpose = matches!(opening, ["so", "i" | "we" | "that" | "it" | "my"]) && at > 0;
        let is_before_so = clauses.get(at + 1).is_some_and(|next| quantity::plain_at(next, 0) == "so");
        let is_of_a_token = clause[0].is_shouted() && is_in("is looks seems has keeps just", opening[1]);
        let has_its_shape = is_purpose
            || is_before_so
            || is_of_a_token
            || is_in(SUBJECTS, opening[0])
            || is_in(REASONS, opening[0]);
        let is_idle = |at: usize| {
            clause[at].plain().is_some_and(|word| {
                let is_denial = NEGATIONS.contains(&word)
                    && !is_purpose
                    && !is_in(OPINIONS, quantity::plain_at(clause, at + 1));
                let steers = is_denial
                    || CONDITIONS.contains(&word)
                    || is_in(RESERVATIONS, word)
                    || vocabulary.tool_for(word).is_some();
                let is_figure = quantity::in_words(word).is_some()
                    || is_in(QUANTITIES, word)
                    || word.contains(|c: char| c.is_ascii_digit());
                let is_chain = !vocabulary.chains_starting(&clause[at..]).is_empty();
                !is_figure && !is_chain && !is_in(TIMES, word) && (is_question || !steers)
            })
        };
        if clause.len() < 2 || !has_its_shape || !(0..clause.len()).all(is_idle) {
            kept.extend_from_slice(clause);
            continue;
        }
        // "MEME is falling, sell it all" is of MEME. "I love MEME, sell everything" is not.
        let others =
            || clauses.iter().enumerate().filter(|(other, _)| *other != at).flat_map(|(_, clause)| *clause);
        let is_name = |at: &usize| {
            clause[*at].is_shouted()
                || (*at > 0
                    && clause[*at].written.starts_with(char::is_uppercase)
                    && !is_in(SUBJECTS, quantity::plain_at(clause, *at)))
        };
        for name in (0..clause.len()).filter(is_name).map(|at| &clause[at]) {
            if others().any(|word| word.kind == name.kind) {
                continue;
            }
            (is_question || others().any(|word| matches!(word.plain(), Some("it" | "them")))).then_some(())?;
            kept.push(Word { ends_clause: true, ..name.clone() });
        }
    }
    (1..words.len()).contains(&kept.len()).then_some(kept)
}

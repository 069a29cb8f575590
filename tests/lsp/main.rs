//! The language server, driven over its pipes, and the library under it.
#![cfg(feature = "cli")]

mod client;
mod library;
mod neovim;
mod protocol;

const SBVR: &str = "\
Term: rental
Term: credit card
Fact type: rental is secured by credit card
Fact type: rental is confirmed
r1: It is obligatory that if rental is confirmed then rental is secured by a credit card.
r2: It is prohibited that a rental is secured by a credit card if rental is confirmed.
";

const DRL: &str = r#"declare enum Tier GOLD, SILVER; end
declare Customer tier : Tier  active : boolean end
declare Order customer : Customer  total : int  discount : int end
declare RushOrder extends Order  hours : int end
global Customer house
function int half(int n) { return n / 2; }
rule "large" when $o : Order(total > 100) then $o.setDiscount(10); end
rule "larger" when $o : Order(total > 200) then $o.setDiscount(half(40)); end
"#;

//! What sinking does to the registers of the final code, on the two mirror-image examples.

use crate::command::wavelens;

const RAISES: &str = include_str!("../../public/examples/questions/sink-pressure/raises.ll");
const LOWERS: &str = include_str!("../../public/examples/questions/sink-pressure/lowers.ll");

fn vgprs(source: &str, flags: &[&str]) -> u32 {
    let output = wavelens(&[&["llc", "-mcpu=gfx900"], flags].concat(), source);
    let count = output.stdout.lines().find_map(|line| line.strip_prefix("; NumVgprs: "));
    count.unwrap_or_else(|| panic!("{}", output.stderr)).parse().unwrap()
}

#[test]
fn sinking_hurts_one_and_helps_the_other_and_the_pressure_policy_wins_both() {
    let [raises, lowers] = [RAISES, LOWERS].map(|source| {
        [&["--disable", "sink"][..], &[], &["--set", "sink.policy=pressure"]].map(|flags| vgprs(source, flags))
    });
    let [off, on, pressure] = raises;
    assert!(on >= off + 12 && pressure == off, "{raises:?}");
    let [off, on, pressure] = lowers;
    assert!(on + 12 <= off && pressure == on, "{lowers:?}");
}

#[test]
fn sinking_after_the_structurizer_has_the_same_effect() {
    let late =
        wavelens(&["llc", "-mcpu=gfx900", "--set", "sink.position=after-structurize", "-print-after-all"], RAISES);
    let place = |pass: &str| late.stderr.find(&format!("After {pass} on")).unwrap();
    assert!(place("structurizecfg") < place("sink"));
    for source in [RAISES, LOWERS] {
        assert_eq!(vgprs(source, &["--set", "sink.position=after-structurize"]), vgprs(source, &[]));
    }
}

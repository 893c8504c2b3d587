//! What the property tests draw from.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use proptest::{collection, sample};
use wavelens_driver::protocol::*;

pub fn seeded(cases: u32) -> ProptestConfig {
    let given = std::env::var_os("PROPTEST_CASES").map(|_| ProptestConfig::default().cases);
    ProptestConfig {
        cases: given.unwrap_or(cases),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

/// The features that selection reads get most of the draws, and the processors that have a back end do too.
pub fn config() -> impl Strategy<Value = Config> {
    let processors = |wanted: fn(&&Processor) -> bool| {
        sample::select(Processor::ALL.iter().filter(wanted).map(|cpu| cpu.name).collect::<Vec<_>>())
    };
    let processor =
        prop_oneof![2 => Just("generic"), 6 => processors(|cpu| cpu.generates_code), 1 => processors(|_| true)];
    let is_telling = |feature: &Feature| {
        !FeatureSet::BASE.contains(*feature)
            && matches!(feature.group(), FeatureGroup::Arithmetic | FeatureGroup::Encoding | FeatureGroup::Generation)
    };
    let telling: Vec<Feature> = Feature::ALL.iter().copied().filter(is_telling).collect();
    let feature = prop_oneof![2 => sample::select(telling), 1 => sample::select(Feature::ALL)];
    let values = OPTIONS.iter().flat_map(|option| option.values.iter().map(|value| (option.key, value.name)));
    let settings = collection::vec(sample::select(values.collect::<Vec<_>>()), 0..5);
    let disabled = collection::vec(sample::select(switchable_names().collect::<Vec<_>>()), 0..4);
    let parts = (processor, collection::vec((feature, any::<bool>()), 0..6), settings, disabled, any::<[bool; 3]>());
    parts.prop_map(|(cpu, features, settings, disabled, coins)| {
        let mut config = Config { target: TargetFlags::for_cpu(cpu), ..Config::default() };
        config.target.retarget = coins[0];
        config.level = if coins[1] && coins[2] { OptLevel::O0 } else { OptLevel::O2 };
        features.into_iter().for_each(|(feature, on)| config.target.set_feature(feature.name(), on));
        settings.into_iter().for_each(|(key, value)| config.options.set(key, value).unwrap());
        disabled.into_iter().for_each(|name| config.options.set_enabled(name, false).unwrap());
        config
    })
}

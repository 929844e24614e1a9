//! The manual, one topic a page.

/// Each page links to its neighbours as files. The definitions here come first, and so win.
macro_rules! pages {
    ($($name:ident: $file:literal,)*) => {$(
        /// [counters]: crate::guide::counters
        /// [deployment]: crate::guide::deployment
        /// [durability]: crate::guide::guarantees#stores-that-can-lose-writes
        /// [edits]: crate::guide::operating#editing-a-template
        /// [failover]: crate::guide::operating#after-a-failover
        /// [gapless]: crate::guide::gapless
        /// [guarantees]: crate::guide::guarantees
        /// [integration]: crate::guide::integration#settings-files
        /// [layouts]: crate::guide::operating#changing-a-layout
        /// [operating]: crate::guide::operating
        /// [payments]: crate::guide::reading#certain-finds
        /// [performance]: crate::guide::performance
        /// [periods]: crate::guide::templates#when-a-count-restarts
        /// [reading]: crate::guide::reading
        /// [recipes]: crate::guide::recipes
        /// [schemes]: crate::guide::schemes
        /// [series]: crate::guide::series
        /// [servers]: crate::guide::servers
        /// [templates]: crate::guide::templates
        /// [typed]: crate::guide::typed_numbers
        ///
        #[doc = include_str!(concat!("../docs/", $file))]
        pub mod $name {}
    )*};
}

pages! {
    command_line: "command-line.md",
    counters: "counters.md",
    deployment: "deployment.md",
    gapless: "gapless.md",
    guarantees: "guarantees.md",
    integration: "integration.md",
    operating: "operating.md",
    performance: "performance.md",
    reading: "reading.md",
    recipes: "recipes.md",
    schemes: "schemes.md",
    series: "series.md",
    servers: "servers.md",
    templates: "templates.md",
    typed_numbers: "typed-numbers.md",
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

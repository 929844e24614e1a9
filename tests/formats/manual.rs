//! What the manual says, beyond the code in it.

use std::fs;
use std::path::Path;

use orderflake::{Fields, Format};
use regex::Regex;

#[test]
fn each_recipe_reads_its_number_and_prints_it_again() {
    let page = include_str!("../../docs/recipes.md");
    let rows = page.lines().filter(|line| line.starts_with("| ") && !line.starts_with("| from |"));
    assert!(rows.clone().count() > 20);
    for row in rows {
        let cells: Vec<_> = row.split('|').map(|cell| cell.trim().trim_matches('`')).collect();
        let ["", _, number, id, template, settings, ""] = cells[..] else { panic!("{row}") };
        let format: Format =
            toml::from_str(&format!("template = '{template}'\n{settings}")).unwrap();
        let parts = format.parse_exact(number).unwrap();
        if format.is_read_only() {
            continue;
        }
        let fields: Fields = parts.fields().map(|field| (field.name(), field.printed())).collect();
        let day = parts.days().map(|days| *days.start()).unwrap_or_default();
        let noon = day.and_hms_opt(12, 0, 0).unwrap().and_utc();
        let printed = match parts.counter() {
            Some(_) => format.render_count(id.parse().unwrap(), noon, &fields),
            None => format.render(id.parse().unwrap(), &fields),
        };
        assert_eq!(printed.unwrap(), number);
    }
}

#[test]
fn each_link_between_pages_has_its_target() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = ["", "docs", "docs/contributing"].map(|folder| fs::read_dir(root.join(folder)));
    let pages = pages.into_iter().flat_map(Result::unwrap).map(|entry| entry.unwrap().path());
    let link = Regex::new(r"\](?:\(|: )([a-z/.-]+\.md)?(?:#([a-z-]+))?[)\n]").unwrap();
    let mut links = 0;
    for page in pages.filter(|path| path.extension().is_some_and(|extension| extension == "md")) {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let file = found.get(1).map_or(page.clone(), |file| page.with_file_name(file.as_str()));
            let target = fs::read_to_string(&file).unwrap_or_else(|_| panic!("{page:?}: {file:?}"));
            let headings = target.lines().filter(|line| line.starts_with('#'));
            let mut anchors = headings.map(|heading| {
                heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-")
            });
            let wanted = found.get(2).map(|anchor| anchor.as_str());
            assert!(
                wanted.is_none_or(|wanted| anchors.any(|a| a == wanted)),
                "{page:?}: {wanted:?}"
            );
            links += 1;
        }
    }
    assert!(links > 40);
}

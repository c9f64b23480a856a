use crate::pages::Page;

/// Returns the URL fragment that GitHub generates for `heading`.
fn get_anchor(heading: &str) -> String {
    let characters =
        heading.chars().filter(|&character| character.is_alphanumeric() || " -_".contains(character));
    characters.collect::<String>().trim().to_lowercase().replace(' ', "-")
}

fn is_link_valid(page: &Page, link: &str) -> bool {
    let (file, heading) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
    let is_heading = |line: &String| line.starts_with('#') && get_anchor(line) == heading;
    target.exists() && (heading.is_empty() || Page::read(target).prose.iter().any(is_heading))
}

#[test]
fn every_relative_link_resolves_to_a_file_and_heading() {
    let (mut count, mut broken) = (0, Vec::new());
    for page in Page::read_all() {
        let links = page.prose.iter().flat_map(|line| line.split("](").skip(1));
        for link in links.filter_map(|rest| rest.split(')').next()).filter(|link| !link.contains("://")) {
            count += 1;
            broken.extend(
                (!is_link_valid(&page, link)).then(|| format!("{}: {link}", page.get_relative_path())),
            );
        }
    }
    assert!(count > 0 && broken.is_empty(), "of {count} links, these are broken: {broken:#?}");
}

use crate::{CliFixture, assert_exit_status};

#[test]
fn a_new_scene_draws_with_no_notice_and_names_the_schema_beside_it() {
    let fixture = CliFixture::with_scene("");
    fixture.run_command("new 村/first");
    let drawn = fixture.run_command("render 村/first/scene.toml -o first.png --size 160x90");
    let stderr = String::from_utf8_lossy(&drawn.stderr);
    assert!(stderr.lines().all(|line| line.contains("software adapter")), "{stderr}");
    let image = fixture.read_image("first.png");
    assert!(image.pixels().any(|pixel| pixel[0] > 180 && pixel[1] < 90), "the heroine wears red");

    let scene = String::from_utf8(fixture.read_file("村/first/scene.toml")).unwrap();
    let schema = scene.lines().next().unwrap().strip_prefix("#:schema ").unwrap();
    assert_eq!(fixture.read_file(&format!("村/first/{schema}")), fixture.run_command("schema").stdout);
}

#[test]
fn new_writes_nothing_where_it_would_overwrite() {
    let fixture = CliFixture::with_scene("mine");
    assert_exit_status(&mut fixture.create_command("new ."), 1, &["scene.toml is already there"]);
    assert_eq!(fixture.list_files("."), ["scene.toml"]);
    assert_eq!(fixture.read_file("scene.toml"), b"mine");
}

#[test]
fn a_new_scene_that_fails_half_way_is_taken_back() {
    let fixture = CliFixture::with_scene("");
    std::fs::create_dir(fixture.get_path("first")).unwrap();
    fixture.write_file("first/art", "a file in the folder's way");
    assert_exit_status(&mut fixture.create_command("new first"), 1, &["cannot write", "cottage.glb"]);
    assert_eq!(fixture.list_files("first"), ["art"]);
}

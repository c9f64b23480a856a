use super::*;
use kagee_assets::Memory;

/// Files that a test changes behind the project's back.
#[derive(Default)]
pub struct Disk(Mutex<Memory>);

impl Source for Disk {
    fn read(&self, path: &str) -> Read {
        self.0.lock().unwrap().read(path)
    }
}

impl Disk {
    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        self.0.lock().unwrap().insert(path, bytes.as_ref());
    }

    pub fn text(&self, path: &str) -> String {
        String::from_utf8(self.read(path).unwrap().to_vec()).unwrap()
    }

    fn save(&self, project: &mut Project) -> Result<String, String> {
        project.reload();
        project.save(|scene, _, bytes| {
            self.write(&scene.path, bytes);
            Ok(String::new())
        })
    }
}

fn picture(side: u32) -> Vec<u8> {
    kagee_offscreen::png(&kagee::Image::from_fn(side, side, |_, _| [255; 4])).unwrap()
}

const SCENE: &str = "[[object]]\nsprite = 'a.png'\n";

fn open(path: &str) -> (Arc<Disk>, Project) {
    let disk = Arc::new(Disk::default());
    disk.write("a.png", picture(4));
    disk.write("a.toml", SCENE);
    (disk.clone(), Project::open(Input { source: disk, path: path.to_owned() }))
}

fn scale(project: &mut Project, scale: Value) {
    assert!(project.edit(&[Edit(Place::top("object").index(0).key("scale"), Some(scale))], false));
}

fn image(project: &Project) -> Arc<kagee::Image> {
    project.scene.as_ref().unwrap().model(0).unwrap().sprite.as_ref().unwrap().frames[0].image.clone()
}

#[test]
fn a_file_is_decoded_again_only_when_it_changes() {
    let (disk, mut project) = open("a.toml");
    let first = image(&project);
    scale(&mut project, json!(2));
    disk.write("a.png", picture(4));
    assert!(!project.reload() && Arc::ptr_eq(&first, &image(&project)));
    disk.write("a.png", picture(8));
    assert!(project.reload() && image(&project).width() == 8);
}

#[test]
fn a_mistake_keeps_the_last_good_scene_until_it_is_undone() {
    let (_, mut project) = open("a.toml");
    scale(&mut project, json!("big"));
    assert!(project.problems.is_some() && project.scene.is_some() && project.revision == 1);
    project.retrace(false);
    assert!(project.problems.is_none() && project.is_saved());
}

#[test]
fn saving_keeps_an_edit_made_elsewhere_and_leaves_a_broken_file_alone() {
    let (disk, mut project) = open("a.toml");
    scale(&mut project, json!(2));
    disk.write("a.toml", "[[object]]\nsprite = ");
    assert!(disk.save(&mut project).is_err() && disk.text("a.toml").ends_with("= "));
    disk.write("a.toml", format!("# Mine\n{SCENE}opacity = 0.5\n"));
    disk.save(&mut project).unwrap();
    assert_eq!(disk.text("a.toml"), format!("# Mine\n{SCENE}opacity = 0.5\nscale = 2\n"));
    assert!(!project.reload() && project.is_saved());
}

#[test]
fn an_undo_straight_after_saving_is_kept() {
    let (disk, mut project) = open("a.toml");
    scale(&mut project, json!(2));
    disk.save(&mut project).unwrap();
    project.retrace(false);
    disk.save(&mut project).unwrap();
    assert_eq!(disk.text("a.toml"), SCENE);
}

#[test]
fn edits_to_a_bare_file_are_saved_as_a_new_scene_beside_it() {
    let (disk, mut project) = open("a.png");
    scale(&mut project, json!(2));
    assert!(project.problems.is_none());
    disk.save(&mut project).unwrap();
    project.reload();
    assert!(project.name() == "a-2.toml" && project.is_saved() && disk.text("a.toml") == SCENE);
    assert!(Scene::read(&*disk, "a-2.toml").is_ok() && disk.text("a-2.toml").contains("scale = 2"));
}

#[test]
fn an_edited_scene_stays_shown_and_can_be_saved_while_its_file_is_empty() {
    let (disk, mut project) = open("a.toml");
    scale(&mut project, json!(2));
    for file_text in ["", SCENE, ""] {
        disk.write("a.toml", file_text);
        project.reload();
        assert!(project.scene.as_ref().unwrap().object_count() == 1 && !project.is_saved());
    }
    disk.save(&mut project).unwrap();
    assert_eq!(disk.text("a.toml"), format!("{SCENE}scale = 2\n"));
}

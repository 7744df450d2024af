//! Java: compiled once, by Maven or by javac, and started from the class that has `main`.

use super::entry;
use super::place::Place;
use super::way::{Basis, BuildStep, Way, Work};
use crate::submission::file_kind::{self, FileKind};
use crate::{submission::Document, text::quoted};

const MAVEN_COMPILE: &str = "mvn --quiet --batch-mode compile";
const MAVEN_PACKAGE: &str = "mvn --quiet --batch-mode -DskipTests package";
const MAVEN_LIST_JARS: &str =
    "dependency:build-classpath -Dmdep.outputFile=target/jars -Dmdep.includeScope=runtime";
const MAVEN_RUN: &str = r#"java -cp "target/classes:$(cat target/jars 2>/dev/null)""#;
/// Resources may lie beside the sources, and jars in `lib`.
const CLASS_PATH: &str = "-cp '.classes:.:src:src/main/resources:lib/*'";
const VERSION_TAGS: [&str; 6] = [
    "<maven.compiler.release>",
    "<maven.compiler.target>",
    "<maven.compiler.source>",
    "<java.version>",
    "<release>",
    "<source>",
];

pub fn ways(place: &Place) -> Vec<Way> {
    let mut sources = place.sources("java");
    sources.retain(|file| file_kind::of(&file.path) != FileKind::Test);
    let mut ways = Vec::new();
    for file in &sources {
        let words = Vec::from_iter(entry::words(&file.text));
        if words.windows(2).any(|pair| pair == ["void", "main"]) && !entry::is_side(file.name()) {
            ways.push(way(place, &sources, file));
        }
    }
    ways
}

fn way(place: &Place, sources: &[&Document], main: &Document) -> Way {
    let package = main.after("package ");
    let class = match package.and_then(|rest| rest.split(';').next()) {
        Some(package) => quoted(&format!("{}.{}", package.trim(), main.stem())),
        None => quoted(main.stem()),
    };
    if let Some(pom) = place.text("pom.xml") {
        let mut compile = MAVEN_COMPILE.to_owned();
        if pom.contains("<dependency>") {
            compile += &format!(" {MAVEN_LIST_JARS}");
        }
        let run = format!("{MAVEN_RUN} {class}");
        return Way::new(&main.path, Basis::Manifest, &run).after(maven_steps(&compile));
    }
    // The launcher takes a file whose class has another name, which javac does not.
    if !main.text.contains(&format!("class {}", main.stem())) {
        return entry::script(main, "java");
    }
    let mut files = place.files.iter();
    let basis = match files.find(|file| file.path.starts_with("build.gradle")) {
        Some(_) => Basis::Guess,
        None => Basis::Script,
    };
    let paths = Document::arguments(sources);
    let compile = format!("javac -encoding UTF-8 -d .classes {CLASS_PATH} {paths}");
    let run = format!("java {CLASS_PATH} {class}");
    Way::new(&main.path, basis, &run).after(vec![Work::Compile.step(&compile)])
}

/// With the compiler skipped, the same command only fetches its plugins and jars.
fn maven_steps(compile: &str) -> Vec<BuildStep> {
    let fetch = format!("{compile} -Dmaven.main.skip");
    vec![Work::Install.step(&fetch), Work::Compile.step(compile)]
}

pub fn warm_up(place: &Place, calls: &str) -> Vec<BuildStep> {
    let is_used = calls.contains("mvn") || calls.contains("target/");
    if !is_used || place.file("pom.xml").is_none() {
        return Vec::new();
    }
    let mut steps = maven_steps(MAVEN_COMPILE);
    steps.push(Work::Install.step(MAVEN_PACKAGE));
    steps
}

pub fn least_version(place: &Place) -> Option<&str> {
    let (pom, tags) = (place.text("pom.xml")?, VERSION_TAGS.iter());
    let mut values = tags.filter_map(|tag| pom.split_once(tag)?.1.split('<').next());
    values.find(|value| !value.contains('$'))
}

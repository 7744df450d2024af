//! Java: compiled once, by Maven or by javac, and started from the class that has `main`.

use super::entry;
use super::place::{Place, SourceFile};
use super::way::{Basis, BuildStep, Way, Work};
use crate::text::quoted;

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
    let mut sources = place.sources(&["java"]);
    sources.retain(|file| !is_test(file));
    let has_main = |file: &&&SourceFile| {
        let words = Vec::from_iter(entry::words(&file.text));
        words.windows(2).any(|pair| pair == ["void", "main"])
    };
    let mut mains = Vec::from_iter(sources.iter().filter(has_main));
    mains.retain(|file| !entry::is_side(file.name()));
    Vec::from_iter(mains.into_iter().map(|file| way(place, &sources, file)))
}

fn way(place: &Place, sources: &[&SourceFile], main: &SourceFile) -> Way {
    let package = main
        .after("package ")
        .and_then(|rest| rest.split(';').next());
    let class = quoted(&package.map_or(main.stem().into(), |package| {
        format!("{}.{}", package.trim(), main.stem())
    }));
    if let Some(pom) = place.text("pom.xml") {
        let list_jars = if pom.contains("<dependency>") {
            MAVEN_LIST_JARS
        } else {
            ""
        };
        return Way {
            build: maven_steps(&format!("{MAVEN_COMPILE} {list_jars}")),
            ..Way::new(&main.path, Basis::Manifest, format!("{MAVEN_RUN} {class}"))
        };
    }
    // The launcher takes a file whose class has another name, which javac does not.
    if !main.text.contains(&format!("class {}", main.stem())) {
        return entry::script(main, "java");
    }
    let has_gradle = place
        .files
        .iter()
        .any(|file| file.path.starts_with("build.gradle"));
    let basis = if has_gradle {
        Basis::Guess
    } else {
        Basis::Script
    };
    let paths = Vec::from_iter(
        sources
            .iter()
            .map(|file| quoted(&format!("./{}", file.path))),
    );
    let compile = format!(
        "javac -encoding UTF-8 -d .classes {CLASS_PATH} {}",
        paths.join(" ")
    );
    Way {
        build: vec![BuildStep::new(Work::Compile, &compile)],
        ..Way::new(&main.path, basis, format!("java {CLASS_PATH} {class}"))
    }
}

/// With the compiler skipped, the same command only fetches its plugins and jars.
fn maven_steps(compile: &str) -> Vec<BuildStep> {
    vec![
        BuildStep::new(Work::Install, &format!("{compile} -Dmaven.main.skip")),
        BuildStep::new(Work::Compile, compile),
    ]
}

fn is_test(file: &SourceFile) -> bool {
    let is_in_tests = file
        .folder()
        .split('/')
        .any(|part| part == "test" || part == "tests");
    is_in_tests || file.stem().ends_with("Test") || file.stem().ends_with("Tests")
}

pub fn warm_up(place: &Place, calls: &str) -> Vec<BuildStep> {
    let is_used = calls.contains("mvn") || calls.contains("target/");
    if !is_used || place.file("pom.xml").is_none() {
        return Vec::new();
    }
    let mut steps = maven_steps(MAVEN_COMPILE);
    steps.push(BuildStep::new(Work::Install, MAVEN_PACKAGE));
    steps
}

pub fn least_version(place: &Place) -> Option<String> {
    let pom = place.text("pom.xml")?;
    let mut values = VERSION_TAGS
        .iter()
        .filter_map(|tag| pom.split_once(tag)?.1.split('<').next());
    values.find(|value| !value.contains('$')).map(String::from)
}

//! Puts a file that came from a page into the workspace, beside whatever is there.

use std::io::Read;
use std::path::{Path, PathBuf};

use sideclaw_folder::{Folder, WorkspacePath};
use sideclaw_protocol::{Problem, Result};

/// Nothing in it is loaded into a prompt, whatever a page calls its file.
const FOLDER: &str = "downloads";
const LONGEST_STEM: usize = 100;
const LONGEST_EXTENSION: usize = 16;

/// A place for a file that a page has named. The name is plain on every system.
pub fn place_for(name: &str) -> Result<WorkspacePath> {
    let plain = |part: &str, limit: usize| {
        let words: Vec<_> =
            part.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c)).filter(|word| !word.is_empty()).collect();
        let joined = words.join("-");
        joined[..joined.floor_char_boundary(limit)].trim_matches(['.', '-']).to_owned()
    };
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let stem = Some(plain(stem, LONGEST_STEM)).filter(|stem| !stem.is_empty()).unwrap_or("file".to_owned());
    WorkspacePath::entry(format!("{FOLDER}/{stem}.{}", plain(extension, LONGEST_EXTENSION)).trim_end_matches('.'))
}

/// Says where it went, which is a numbered name if `wanted` is taken.
pub async fn save(
    workspace: PathBuf,
    wanted: WorkspacePath,
    mut content: impl Read + Send + 'static,
) -> Result<String> {
    let write = move || {
        let (path, bytes) = Folder::open(&workspace)?.add(&wanted, &mut content)?;
        let taken = if path == wanted { String::new() } else { format!(", since {wanted} exists") };
        let whole = workspace.join::<&Path>(path.as_ref());
        Ok(format!("Saved {bytes} bytes in the workspace as {path}{taken}.\nFull path: {}", whole.display()))
    };
    tokio::task::spawn_blocking(write).await.map_err(Problem::internal)?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_from_a_page_becomes_a_plain_one_in_the_folder() {
        for (name, expected) in [
            ("Rechnung März (1).pdf", "Rechnung-März-1.pdf"),
            ("../../AGENTS.md", "AGENTS.md"),
            ("a\u{202e}b\n.tar.gz", "a-b-.tar.gz"),
            (".bashrc", "file.bashrc"),
            ("..", "file"),
        ] {
            assert_eq!(place_for(name).unwrap().to_string(), format!("downloads/{expected}"));
        }
    }
}

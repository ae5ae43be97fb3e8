//! An archive in a link's fragment, which a browser sends to no server.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

/// Where `cargo xtask web` serves the editor.
pub const LOCAL_SITE: &str = "http://localhost:8734/";
pub(super) const DAMAGED: &str = "it is cut short or damaged; ask for it again";
const MARK: &str = "#scene=";
/// Windows passes a program at most 32,767 characters, and many chat programs take no more.
const MAX_CHARS: usize = 32_000;

pub fn is_link(text: &str) -> bool {
    text.contains(MARK)
}

/// Returns `None` if the archive is too large for a link.
pub fn link_to(site: &str, archive: &[u8]) -> Option<String> {
    let page = site.split('#').next().unwrap_or(site);
    let link = (archive.len() < MAX_CHARS).then(|| format!("{page}{MARK}{}", URL_SAFE_NO_PAD.encode(archive)))?;
    (link.len() <= MAX_CHARS).then_some(link)
}

pub(super) fn archive_in(link: &str) -> Result<Vec<u8>, String> {
    let (_, fragment) = link.split_once(MARK).ok_or("it holds no scene")?;
    // Mail programs break a long line.
    let fragment: String = fragment.split_whitespace().collect();
    if fragment.len() > MAX_CHARS {
        return Err(format!("it is over the limit of {MAX_CHARS} characters"));
    }
    URL_SAFE_NO_PAD.decode(fragment).map_err(|_| DAMAGED.to_owned())
}

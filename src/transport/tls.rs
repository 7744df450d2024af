//! Whom the https build trusts.

use crate::setting;
use ureq::tls::{PemItem, TlsConfig, parse_pem};

/// Trusts the certificates in `SSL_CERT_FILE` when it is set, and Mozilla's roots otherwise.
pub fn config() -> Result<TlsConfig, String> {
    const UNUSABLE: &str = "SSL_CERT_FILE must name a readable file of PEM certificates";
    let Some(path) = setting("SSL_CERT_FILE")? else {
        return Ok(TlsConfig::default());
    };
    let pem = std::fs::read(path).map_err(|_| UNUSABLE)?;
    let mut roots = Vec::new();
    for item in parse_pem(&pem) {
        if let Ok(PemItem::Certificate(root)) = item {
            roots.push(root);
        }
    }
    if roots.is_empty() {
        return Err(UNUSABLE.into());
    }
    Ok(TlsConfig::builder().root_certs(roots.into()).build())
}

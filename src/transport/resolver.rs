//! From the URL's host to an address.
//!
//! ureq starts a thread for each look-up, so that it can give up on one. An IP address needs none.

use std::{fs::File, net::SocketAddr};
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::NextTimeout;
use ureq::{config::Config, http::Uri};

#[derive(Debug)]
pub struct IpFirst;

impl Resolver for IpFirst {
    fn resolve(
        &self,
        uri: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let Some(address) = literal_address(uri) else {
            return look_up(uri, config, timeout);
        };
        let mut addresses = self.empty();
        addresses.push(address);
        Ok(addresses)
    }
}

fn look_up(
    uri: &Uri,
    config: &Config,
    timeout: NextTimeout,
) -> Result<ResolvedSocketAddrs, ureq::Error> {
    let addresses = DefaultResolver::default().resolve(uri, config, timeout);
    // A look-up that lacked a descriptor says that the name is unknown. This gets the true cause.
    if addresses.is_err() {
        File::open("/dev/null")?;
    }
    addresses
}

fn literal_address(uri: &Uri) -> Option<SocketAddr> {
    let host_and_port = DefaultResolver::host_and_port(uri.scheme()?, uri.authority()?)?;
    host_and_port.parse().ok()
}

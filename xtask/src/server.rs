//! A static file server for this machine alone.

use std::fs::File;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, anyhow};
use tiny_http::{Header, Response};

pub struct Server {
    http: tiny_http::Server,
    /// The path under which the site is served, with a slash at each end.
    base: &'static str,
}

impl Server {
    /// Port 0 takes any free port.
    pub fn bind(port: u16, base: &'static str) -> Result<Self> {
        let http = tiny_http::Server::http(("127.0.0.1", port))
            .map_err(|error| anyhow!("cannot listen on port {port}: {error} (--port chooses another)"))?;
        Ok(Self { http, base })
    }

    pub fn url(&self) -> String {
        format!("http://{}{}", self.http.server_addr(), self.base)
    }

    pub fn serve(&self, site: &Path) {
        for request in self.http.incoming_requests() {
            let path = file_for(request.url(), self.base).map(|path| site.join(path)).filter(|path| path.is_file());
            let response = path.and_then(|path| {
                let header = Header::from_bytes("Content-Type", content_type(&path)).ok()?;
                Some(Response::from_file(File::open(path).ok()?).with_header(header).boxed())
            });
            let response = response.unwrap_or_else(|| Response::from_string("Not found").with_status_code(404).boxed());
            // On a thread of its own, or a browser that stopped reading would hold up every other request.
            std::thread::spawn(move || request.respond(response));
        }
    }
}

fn file_for(url: &str, base: &str) -> Option<PathBuf> {
    let path = url.split('?').next()?.strip_prefix(base)?;
    let path = Path::new(if path.is_empty() { "index.html" } else { path });
    path.components().all(|part| matches!(part, Component::Normal(_))).then(|| path.to_owned())
}

fn content_type(path: &Path) -> &'static str {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        Some("json") => "application/json",
        Some("svg") => "image/svg+xml",
        Some("wasm") => "application/wasm",
        _ => "text/plain; charset=utf-8",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn serves_only_what_is_under_the_base() {
        assert_eq!(file_for("/a/?embed", "/a/"), Some("index.html".into()));
        assert_eq!(file_for("/a/lessons/x.md", "/a/"), Some("lessons/x.md".into()));
        for outside in ["/b/x", "/a/../x", "/a//x"] {
            assert_eq!(file_for(outside, "/a/"), None, "{outside}");
        }
    }
}

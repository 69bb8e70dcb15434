//! The files that are built into the binary. They hold no one's data, so they need no token.

pub(super) struct Asset {
    pub path: &'static str,
    pub content_type: &'static str,
    pub text: &'static str,
}

pub(super) const ALL: [Asset; 3] = [
    Asset {
        path: "/assets/console.css",
        content_type: "text/css",
        text: include_str!("console.css"),
    },
    Asset {
        path: "/assets/console.js",
        content_type: "text/javascript",
        text: include_str!("console.js"),
    },
    Asset {
        path: "/assets/icon.svg",
        content_type: "image/svg+xml",
        text: include_str!("icon.svg"),
    },
];

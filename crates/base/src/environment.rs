//! The environment variables that rigline heeds, each with its meaning. The manual and the man page list them from here.

use std::{env, path::PathBuf};

use rigline_scene::Limit;

#[derive(Debug, Clone, Copy)]
pub struct Variable {
    pub name: &'static str,
    pub meaning: &'static str,
}

impl Variable {
    /// `None` if it is unset or blank.
    pub fn text(self) -> Option<String> {
        env::var(self.name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    /// A leading `~` is the home folder, since CI files set variables without a shell.
    pub fn path(self) -> Option<PathBuf> {
        let path = PathBuf::from(env::var_os(self.name).filter(|value| !value.is_empty())?);
        let at_home = path.strip_prefix("~").ok().and_then(|rest| Some(env::home_dir()?.join(rest)));
        Some(at_home.unwrap_or(path))
    }
}

/// Declares a constant for each variable, and `declared`, which lists them by topic.
macro_rules! variables {
    ($($topic:literal { $($name:ident: $meaning:literal,)* })*) => {
        $($(
            #[doc = $meaning]
            pub const $name: Variable = Variable { name: stringify!($name), meaning: $meaning };
        )*)*

        fn declared() -> Vec<(&'static str, Vec<Variable>)> {
            vec![$(($topic, vec![$($name),*])),*]
        }
    };
}

variables! {
    "Folders and names" {
        RIGLINE_CACHE: "The folder for what rigline keeps on this machine, such as file hashes and the undo history. \
            The default is `rigline` in the system's cache folder.",
        XDG_CACHE_HOME: "The system's cache folder on Linux. The default is `~/.cache`. macOS uses `~/Library/Caches`.",
        LOCALAPPDATA: "The system's cache folder on Windows.",
        USER: "The name on your decisions and notes, if Git has no `user.name`.",
        USERNAME: "The same on Windows.",
    }
    "Processors" {
        RAYON_NUM_THREADS: "How many threads a model may use on the CPU. The default is one for each core.",
        CUDA_VISIBLE_DEVICES: "The GPUs that rigline may use. `--device cuda:N` counts among these.",
    }
    "The terminal" {
        RIGLINE_GRAPHICS: "How `review` and `preview` show the mesh when `--graphics` is not given: `auto`, `kitty`, \
            `sixel`, `iterm`, `blocks` or `off`.",
        NO_COLOR: "Any value turns colours off.",
        TERM: "The kind of terminal. `dumb` turns colours and full-screen views off.",
        COLORTERM: "`truecolor` or `24bit` says that the terminal has every colour.",
        TMUX: "Set by tmux. rigline then sends its pictures through tmux to the terminal outside.",
        LC_ALL: "The locale. rigline draws with ASCII alone unless it is UTF-8.",
        LC_CTYPE: "The locale, if `LC_ALL` is not set.",
        LANG: "The locale, if neither of those is set.",
    }
    "Downloading models" {
        HF_HOME: "Hugging Face's folder. The default is `huggingface` in `XDG_CACHE_HOME`, or in `~/.cache`.",
        HF_HUB_CACHE: "The folder that models are downloaded to. The default is `hub` in `HF_HOME`.",
        HUGGINGFACE_HUB_CACHE: "The older name of `HF_HUB_CACHE`.",
        HF_ENDPOINT: "A mirror to use in place of `https://huggingface.co`.",
        HF_TOKEN: "Your access token. It is sent to the endpoint only, and never to a host that it redirects to.",
        HUGGING_FACE_HUB_TOKEN: "The older name of `HF_TOKEN`.",
        HF_TOKEN_PATH: "The file that holds the token, if `HF_TOKEN` is not set. The default is `token` in `HF_HOME`.",
        HF_HUB_DISABLE_IMPLICIT_TOKEN: "Set it to 1 to send no token.",
        HF_HUB_OFFLINE: "Set it to 1 to make `model pull` check the cache and download nothing.",
        HF_HUB_DOWNLOAD_TIMEOUT: "How many seconds the hub may stay silent, if that is more than 60.",
        ALL_PROXY: "An HTTP proxy. SOCKS is not supported.",
        HTTPS_PROXY: "The proxy, if `ALL_PROXY` is not set.",
        HTTP_PROXY: "The proxy, if neither of those is set.",
        NO_PROXY: "The hosts to reach without the proxy.",
    }
}

/// Every variable, under the title of its topic. Libraries read those for processors and proxies.
pub fn by_topic() -> Vec<(&'static str, Vec<Variable>)> {
    let limits = Limit::ALL.map(|limit| Variable { name: limit.variable, meaning: limit.meaning });
    let mut topics = declared();
    topics.push(("Limits on an asset", limits.to_vec()));
    topics
}

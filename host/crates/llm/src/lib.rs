//! Remote model providers: their settings and keys, and one adapter for each wire API. It knows
//! nothing of chats or tools beyond the request that it is handed.

mod adapter;
mod anthropic;
mod failure;
mod history;
mod keys;
mod normalize;
mod openai_chat;
mod presets;
mod providers;
mod remote;
mod stream;

pub use providers::Providers;

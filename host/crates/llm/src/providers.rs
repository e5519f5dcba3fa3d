//! The saved providers: the `provider.*` methods, and the choice of the model that answers.

use std::sync::Arc;
use std::time::Instant;

use async_trait::async_trait;
use sideclaw_home::Config;
use sideclaw_ports::{Caller, Message, Model, ModelRequest, Models, OnModelEvent, Router, Secrets};
use sideclaw_protocol::chat::Block;
use sideclaw_protocol::provider::{
    ListModelsParams, ListProvidersParams, Preset, PresetsParams, ProviderDraft, ProviderSummary, RemoveProviderParams,
    SaveProviderParams, TestProviderParams, TestProviderResponse,
};
use sideclaw_protocol::settings::{LOCAL, Provider, Settings};
use sideclaw_protocol::{Problem, ProblemKind, Result};

use crate::keys::Keys;
use crate::remote::Remote;
use crate::{normalize, presets};

pub struct Providers {
    config: Arc<Config>,
    secrets: Arc<dyn Secrets>,
    local: Arc<dyn Models>,
}

impl Providers {
    pub fn new(config: Arc<Config>, secrets: Arc<dyn Secrets>, local: Arc<dyn Models>) -> Arc<Self> {
        Arc::new(Self { config, secrets, local })
    }

    pub fn routes(self: &Arc<Self>, router: &mut Router) {
        router.add(self, Self::presets);
        router.add(self, Self::list);
        router.add(self, Self::save);
        router.add(self, Self::remove);
        router.add(self, Self::models);
        router.add(self, Self::test);
    }

    async fn presets(self: Arc<Self>, _: PresetsParams, _: Caller) -> Result<Vec<Preset>> {
        Ok(presets::all())
    }

    async fn list(self: Arc<Self>, _: ListProvidersParams, _: Caller) -> Result<Vec<ProviderSummary>> {
        let Settings { providers, default_provider, .. } = self.config.read()?;
        let summarize = |(name, provider): (String, Provider)| {
            let base_url = normalize::base_url(&provider.base_url, provider.api).unwrap_or_default();
            let has_key = Keys(&*self.secrets).contains(&name, &base_url)?;
            Ok(ProviderSummary { is_default: default_provider.as_ref() == Some(&name), name, provider, has_key })
        };
        providers.into_iter().map(summarize).collect()
    }

    async fn save(self: Arc<Self>, params: SaveProviderParams, _: Caller) -> Result<()> {
        let ProviderDraft { name, provider, key } = params.draft;
        let name = normalize::name(&name)?;
        let provider = self.with_saved_extras(&name, normalize::provider(provider)?)?;
        let key = key.as_deref().map(normalize::key).transpose()?;
        let config = self.config.clone();
        self.with_keys(move |keys| {
            // The key changes under the settings' lock, so that two saves cannot mix.
            config.change(|settings| {
                match key {
                    Some(Some(key)) => keys.set(&name, &provider.base_url, &key)?,
                    None if keys.contains(&name, &provider.base_url)? => {}
                    _ => keys.remove(&name)?,
                }
                if params.make_default || settings.default_provider.is_none() {
                    settings.default_provider = Some(name.clone());
                }
                settings.providers.insert(name, provider);
                Ok(())
            })
        })
        .await
    }

    async fn remove(self: Arc<Self>, RemoveProviderParams { name }: RemoveProviderParams, _: Caller) -> Result<()> {
        let config = self.config.clone();
        self.with_keys(move |keys| {
            config.change(|settings| {
                settings.providers.remove(&name).ok_or_else(|| {
                    Problem::new(
                        ProblemKind::NotFound,
                        format!("There is no provider named \"{name}\"."),
                        "Run `sideclaw provider list` to see their names.",
                    )
                })?;
                // Not another provider: chats go only where the user sent them.
                settings.default_provider.take_if(|default| *default == name);
                keys.remove(&name)
            })
        })
        .await
    }

    async fn models(self: Arc<Self>, params: ListModelsParams, _: Caller) -> Result<Vec<String>> {
        self.open_draft(params.draft, normalize::connection).await?.model_ids().await
    }

    async fn test(self: Arc<Self>, params: TestProviderParams, _: Caller) -> Result<TestProviderResponse> {
        let remote = self.open_draft(params.draft, normalize::provider).await?;
        let messages = [Message::User { note: "", text: "Reply with the one word: ready" }];
        let started = Instant::now();
        let answer = remote.reply(ModelRequest { system: "", tools: &[], messages: &messages }, &|_| {}).await?;
        let texts = answer.blocks.iter().filter_map(|block| match block {
            Block::Text { text } => Some(text.trim()),
            _ => None,
        });
        let reply: String = texts.collect();
        if reply.is_empty() {
            let cause = format!("{} answered with no text.", remote.info().id);
            return Err(Problem::new(ProblemKind::Provider, cause, "Check that it is a chat model."));
        }
        Ok(TestProviderResponse { reply, milliseconds: started.elapsed().as_millis() as u64 })
    }

    async fn open_draft(&self, draft: ProviderDraft, check: fn(Provider) -> Result<Provider>) -> Result<Remote> {
        let name = draft.name.trim().to_owned();
        let provider = self.with_saved_extras(&name, check(draft.provider)?)?;
        match draft.key {
            Some(key) => Ok(Remote::new(name, provider, normalize::key(&key)?)),
            None => self.open_with_stored_key(name, provider).await,
        }
    }

    async fn open_with_stored_key(&self, name: String, provider: Provider) -> Result<Remote> {
        // A trip to another thread would make the request wait for the message's commit.
        let at_once = self.secrets.is_unlocked() || !Keys(&*self.secrets).contains(&name, &provider.base_url)?;
        let open = move |keys: Keys<'_>| {
            let key = keys.get(&name, &provider.base_url)?;
            Ok(Remote::new(name, provider, key))
        };
        if at_once { open(Keys(&*self.secrets)) } else { self.with_keys(open).await }
    }

    /// Forms have no field for `extra_body`, and must not wipe one that was written by hand.
    fn with_saved_extras(&self, name: &str, provider: Provider) -> Result<Provider> {
        let saved = self.config.read()?.providers.remove(name).filter(|saved| saved.api == provider.api);
        Ok(Provider { extra_body: provider.extra_body.or(saved.and_then(|saved| saved.extra_body)), ..provider })
    }

    /// Runs where it may block, as the keyring can.
    async fn with_keys<T: Send + 'static>(
        &self,
        work: impl FnOnce(Keys<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let secrets = self.secrets.clone();
        tokio::task::spawn_blocking(move || work(Keys(&*secrets))).await.map_err(Problem::internal)?
    }
}

#[async_trait]
impl Models for Providers {
    async fn default_model(&self, on_event: OnModelEvent<'_>) -> Result<Arc<dyn Model>> {
        let mut settings = self.config.read()?;
        let Some(name) = settings.default_provider.filter(|name| name != LOCAL) else {
            return self.local.default_model(on_event).await;
        };
        let provider = settings.providers.remove(&name).ok_or_else(|| {
            Problem::new(
                ProblemKind::Settings,
                format!("config.toml makes \"{name}\" the default provider, but has no provider of that name."),
                "Choose one in the options, or with `sideclaw provider use NAME`.",
            )
        })?;
        let provider = normalize::provider(provider).map_err(|problem| {
            let cause = format!("The provider \"{name}\" in config.toml cannot be used. {}", problem.cause);
            Problem::new(ProblemKind::Settings, cause, problem.next_step)
        })?;
        Ok(Arc::new(self.open_with_stored_key(name, provider).await?))
    }
}

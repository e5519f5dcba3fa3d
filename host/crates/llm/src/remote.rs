//! One provider's model: sends its requests, and tries again when that can help.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::Stream;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Method, RequestBuilder, Response};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use sideclaw_net::{describe_error, http};
use sideclaw_ports::{Model, ModelEvent, ModelInfo, ModelRequest, OnModelEvent};
use sideclaw_protocol::chat::AssistantMessage;
use sideclaw_protocol::event::{Progress, Stage};
use sideclaw_protocol::settings::Provider;
use sideclaw_protocol::{Problem, Result};
use tokio::time::{sleep, timeout};

use crate::adapter::{Adapter, ExtraBody, adapter_for};
use crate::failure::{Failure, Fault, Subject};
use crate::{history, presets, stream};

const ATTEMPTS: u32 = 4;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// A provider that asks for a longer wait is not waited for.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(60);
/// A model can load or think for minutes before it sends a byte.
const REPLY_SILENCE: Duration = Duration::from_secs(300);
const LIST_SILENCE: Duration = Duration::from_secs(30);

pub struct Remote {
    name: String,
    base_url: String,
    model: String,
    extra_body: ExtraBody,
    key: Option<SecretString>,
    adapter: &'static dyn Adapter,
    info: ModelInfo,
    /// What the server has refused. Sending it again would fail every later request of the chat.
    refuses_reasoning: AtomicBool,
    refuses_images: AtomicBool,
    refuses_turn_order: AtomicBool,
}

impl Remote {
    /// `provider` has been normalised.
    pub fn new(name: String, provider: Provider, key: Option<SecretString>) -> Self {
        let known = presets::known_about(&provider);
        let Provider { api, base_url, model, context, vision, extra_body } = provider;
        let vision = vision.unwrap_or(known.vision);
        let context_tokens = context.unwrap_or(known.context_tokens);
        let info = ModelInfo { id: format!("{name}/{model}"), context_tokens, simple: false, vision };
        let extra_body = extra_body.unwrap_or(known.extra_body);
        Self {
            name,
            base_url,
            model,
            extra_body,
            key,
            adapter: adapter_for(api),
            info,
            refuses_reasoning: false.into(),
            refuses_turn_order: false.into(),
            refuses_images: (!vision).into(),
        }
    }

    pub async fn model_ids(&self) -> Result<Vec<String>> {
        #[derive(Deserialize)]
        struct Listed {
            id: String,
        }
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum List {
            /// Together's form.
            Bare(Vec<Listed>),
            /// Ollama sends `null` while it has no model.
            Wrapped {
                #[serde(deserialize_with = "Option::deserialize")]
                data: Option<Vec<Listed>>,
            },
        }

        let request = self.request(Method::GET, self.adapter.models_path())?;
        let fetch = async {
            let text = stream::read_text(body_of(send(request, LIST_SILENCE).await?, LIST_SILENCE)).await?;
            serde_json::from_str(&text).map_err(|_| stream::not_this_api(&text))
        };
        let listed = match fetch.await.map_err(|failure| self.explain(&failure))? {
            List::Bare(listed) => listed,
            List::Wrapped { data } => data.unwrap_or_default(),
        };
        let mut ids: Vec<String> = listed.into_iter().map(|listed| listed.id).collect();
        ids.sort();
        ids.dedup();
        Ok(ids)
    }

    fn request(&self, method: Method, path: &str) -> Result<RequestBuilder> {
        let url = format!("{}/{path}", self.base_url).parse().map_err(Problem::internal)?;
        let mut request = http(&url)?.request(method, url);
        for (name, value) in self.adapter.fixed_headers() {
            request = request.header(*name, *value);
        }
        let Some(key) = &self.key else { return Ok(request) };
        let (name, scheme) = self.adapter.key_header();
        let mut value = HeaderValue::try_from(format!("{scheme}{}", key.expose_secret())).map_err(Problem::internal)?;
        value.set_sensitive(true);
        Ok(request.header(name, value))
    }

    fn encode(&self, request: ModelRequest<'_>) -> Result<Bytes> {
        let mut messages = Cow::from(request.messages);
        if self.refuses_reasoning.load(Ordering::Relaxed) {
            messages = history::without_reasoning(&messages).into();
        }
        if self.refuses_images.load(Ordering::Relaxed) {
            messages = history::without_images(&messages).into();
        }
        let request = ModelRequest { messages: &messages, ..request };
        let alternating = self.refuses_turn_order.load(Ordering::Relaxed);
        let encode = if alternating { Adapter::encode_alternating } else { Adapter::encode };
        encode(self.adapter, &self.model, &self.extra_body, request).map(Bytes::from).map_err(Problem::internal)
    }

    /// Notes what the server refused, and tells whether leaving that out changes the request.
    fn leave_out(&self, fault: Fault, request: ModelRequest<'_>, on_event: OnModelEvent<'_>) -> bool {
        match fault {
            Fault::StaleReasoning => !self.refuses_reasoning.swap(true, Ordering::Relaxed),
            Fault::TurnOrder => !self.refuses_turn_order.swap(true, Ordering::Relaxed),
            Fault::ImagesRefused if history::without_images(request.messages) != request.messages => {
                let is_news = !self.refuses_images.swap(true, Ordering::Relaxed);
                if is_news {
                    on_event(ModelEvent::Info(format!(
                        "{} refused this chat's images, so it answers without them.",
                        self.model
                    )));
                }
                is_news
            }
            _ => false,
        }
    }

    async fn attempt(&self, request: RequestBuilder, on_event: OnModelEvent<'_>) -> Result<AssistantMessage, Failure> {
        let response = send(request, REPLY_SILENCE).await?;
        let content_type = header(response.headers(), "content-type").unwrap_or_default();
        let is_document = content_type.starts_with("application/json") || content_type.starts_with("text/html");
        let bytes = body_of(response, REPLY_SILENCE);
        if is_document {
            return stream::read_document(&stream::read_text(bytes).await?, self.adapter.decoder(), on_event);
        }
        stream::read_events(bytes, self.adapter.decoder(), on_event).await
    }

    fn explain(&self, failure: &Failure) -> Problem {
        let key = self.key.as_ref().map(ExposeSecret::expose_secret);
        failure.explain(&Subject { name: &self.name, base_url: &self.base_url, model: &self.model, key })
    }
}

#[async_trait]
impl Model for Remote {
    fn info(&self) -> &ModelInfo {
        &self.info
    }

    async fn reply(&self, request: ModelRequest<'_>, on_event: OnModelEvent<'_>) -> Result<AssistantMessage> {
        let streamed = AtomicBool::new(false);
        let pass_on = |event| {
            streamed.store(true, Ordering::Relaxed);
            on_event(event);
        };
        let mut body = self.encode(request)?;
        let mut attempt = 1;
        loop {
            let post = self.request(Method::POST, self.adapter.reply_path())?;
            let post = post.header(CONTENT_TYPE, "application/json").body(body.clone());
            let failure = match self.attempt(post, &pass_on).await {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            // The server's own words can repeat the prompt, so they stay out of the log.
            tracing::warn!(provider = self.name, attempt, %failure, "a model request failed");
            let wait = failure.retry_after.unwrap_or(FIRST_BACKOFF * 2u32.pow(attempt - 1));
            if attempt == ATTEMPTS || streamed.load(Ordering::Relaxed) {
                return Err(self.explain(&failure));
            }
            attempt += 1;
            if self.leave_out(failure.fault, request, on_event) {
                body = self.encode(request)?;
            } else if failure.may_pass() && wait <= MAX_RETRY_AFTER {
                let (done, total) = (attempt.into(), ATTEMPTS.into());
                on_event(ModelEvent::Progress(Progress {
                    stage: Stage::Retrying,
                    subject: self.name.clone(),
                    done,
                    total,
                }));
                sleep(wait).await;
            } else {
                return Err(self.explain(&failure));
            }
        }
    }
}

/// Returns a response only if its status is a success.
async fn send(request: RequestBuilder, silence: Duration) -> Result<Response, Failure> {
    let response = timeout(silence, request.send()).await.map_err(|_| stream::stalled(silence))?;
    let response = response.map_err(|error| Failure::new(Fault::Unreachable, describe_error(&error)))?;
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    if status.is_redirection() {
        let target = header(response.headers(), "location").and_then(|target| target.split('?').next());
        return Err(Failure::new(Fault::Redirect, target.unwrap_or_default()));
    }
    let retry_after = retry_after(response.headers());
    let text = stream::read_text(body_of(response, silence)).await.unwrap_or_default();
    Err(Failure { retry_after, ..Failure::reported(Some(status.as_u16()), &text) })
}

fn body_of(response: Response, silence: Duration) -> impl Stream<Item = Result<Bytes, Failure>> {
    stream::limited(response.bytes_stream(), silence)
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let number = |name| header(headers, name)?.parse::<f64>().ok();
    let seconds = number("retry-after-ms").map(|milliseconds| milliseconds / 1000.0).or(number("retry-after"));
    Duration::try_from_secs_f64(seconds?).ok()
}

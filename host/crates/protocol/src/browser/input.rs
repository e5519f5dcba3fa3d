//! The primitives for forms, gestures, dialogs and waiting.

use serde::{Deserialize, Serialize};

use super::{Changes, Dialog, Locator, Modifier, MouseButton, Target};

/// In CSS pixels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct LocateAllParams {
    pub tab_id: i64,
    pub locators: Vec<Locator>,
}

/// Fills fields of one document in order, up to the first that needs waiting or real input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct FillParams {
    pub tab_id: i64,
    pub fields: Vec<FieldValue>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct FieldValue {
    pub target: Target,
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Holding {
    /// Never set for a secret field.
    pub text: Option<String>,
    /// It differs from what was given by more than its formatting.
    pub wrong: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Filled {
    /// For each field that was filled, what it holds if that is not what was given.
    pub values: Vec<Option<Holding>>,
    /// The next field is a checkbox or the like, in the wrong state.
    pub must_click: bool,
    pub changes: Changes,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct GestureParams {
    pub tab_id: i64,
    pub target: Target,
    pub gesture: Gesture,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Gesture {
    /// The point is in the top frame's viewport.
    ClickAt {
        point: Point,
        button: MouseButton,
        count: u8,
        settle: bool,
    },
    Hover,
    Focus,
    Blur,
    /// Makes the field that has the focus fire `change`.
    Commit,
    /// Submits the form that the target belongs to.
    Submit,
    /// The target is what has the focus.
    Press {
        key: String,
        modifiers: Vec<Modifier>,
        settle: bool,
    },
    Paste {
        text: String,
        settle: bool,
    },
    Select(Vec<String>),
    Upload(Vec<UploadFile>),
    /// `offset` is from the middle of `to`.
    Drag {
        job: u64,
        to: Box<Target>,
        offset: Point,
        steps: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct UploadFile {
    pub name: String,
    pub media_type: String,
    pub base64: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ScrollParams {
    pub tab_id: i64,
    pub target: Target,
    pub motion: Motion,
    pub smooth: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Motion {
    IntoView,
    By(Point),
    Wheel(Point),
}

/// Of the area that scrolls around the target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Scrolled {
    pub from: Point,
    pub to: Point,
    pub end: Point,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct FocusStateParams {
    pub tab_id: i64,
}

/// Has no value or selection for a secret field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct FocusState {
    pub frame_url: String,
    pub control: Option<String>,
    pub states: String,
    pub value: Option<String>,
    pub selection: Option<(u32, u32)>,
    pub selected_text: Option<String>,
    /// The option or cell that the control points at.
    pub active_item: Option<String>,
    pub row: Option<String>,
    pub column: Option<String>,
    pub popups: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct GetDialogParams {
    pub tab_id: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct AnswerDialogParams {
    pub tab_id: i64,
    /// Any other dialog is left alone.
    pub dialog: Dialog,
    pub accept: bool,
    pub prompt_text: Option<String>,
}

/// One look for something that is waited for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ProbeParams {
    pub tab_id: i64,
    /// Without one, whatever the top frame shows.
    pub document_id: Option<String>,
    pub sought: Sought,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Sought {
    Element(Locator),
    Text(String),
    Parsed,
    Loaded,
    NetworkIdle,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Sighting {
    pub frame_url: String,
    pub attached: bool,
    pub visible: bool,
}

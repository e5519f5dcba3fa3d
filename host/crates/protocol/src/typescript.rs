//! Writes the extension's view of the protocol, and checks that the committed copy is current.

use std::collections::BTreeMap;
use std::path::Path;

use ts_rs::{Config, TS, TypeVisitor};

use crate::message::{ClientMessage, HostMessage};

pub(crate) struct Export {
    config: Config,
    declarations: BTreeMap<String, (&'static str, String)>,
    methods: String,
}

impl Export {
    pub(crate) fn method<Params: TS + 'static, Output: TS + 'static>(&mut self, name: &str) {
        self.visit::<Params>();
        self.visit::<Output>();
        let (params, output) = (Params::name(&self.config), Output::name(&self.config));
        self.methods += &format!("  \"{name}\": {{ params: {params}; output: {output} }};\n");
    }

    fn method_table(&mut self, name: &str, list: fn(&mut Self)) -> String {
        list(self);
        format!("export type {name} = {{\n{}}};\n\n", std::mem::take(&mut self.methods))
    }
}

impl TypeVisitor for Export {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        if T::output_path().is_none() {
            return;
        }
        let declaration = format!("{}export {}\n\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        let rust_name = std::any::type_name::<T>();
        match self.declarations.insert(T::ident(&self.config), (rust_name, declaration.clone())) {
            None => T::visit_dependencies(self),
            Some((other, earlier)) => assert_eq!(earlier, declaration, "{other} and {rust_name} share a name"),
        }
    }
}

#[test]
fn the_extension_has_the_current_types() {
    let config = Config::new().with_large_int("number");
    let mut export = Export { config, declarations: BTreeMap::new(), methods: String::new() };
    export.visit::<ClientMessage>();
    export.visit::<HostMessage>();
    let mut text =
        "// Generated from host/crates/protocol by `UPDATE_TYPES=1 cargo test -p sideclaw-protocol`.\n\n".to_owned();
    text += &format!("export const HOST_NAME = \"{}\";\n\n", crate::HOST_NAME);
    text += &export.method_table("HostMethods", crate::method::export_methods);
    text += &export.method_table("BrowserMethods", crate::browser::export_methods);
    text.extend(export.declarations.into_values().map(|(_, declaration)| declaration));

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../extension/protocol.gen.ts");
    if std::env::var_os("UPDATE_TYPES").is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    let committed = std::fs::read_to_string(&path).unwrap();
    assert!(committed == text, "stale: run `UPDATE_TYPES=1 cargo test -p sideclaw-protocol`");
}

//! The window's controls. One table drives the input, `--help` and the help in the window.

use winit::event::MouseButton;
use winit::keyboard::KeyCode;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    Key(KeyCode),
    Click(MouseButton),
    Drag,
    Wheel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Move(Motion),
    Build(Tool),
    Look,
    Scroll,
    WalkOrFly,
    GoHome,
    Rewind,
    ShorterView,
    LongerView,
    LessDetail,
    MoreDetail,
    Help,
    NextOverlay,
    NextTint,
    Save,
    Quit,
}

/// What goes on for as long as its key is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Motion {
    Forward,
    Back,
    Left,
    Right,
    Up,
    Down,
    Hurry,
    LookUp,
    LookDown,
    LookLeft,
    LookRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Dig,
    Place,
    Pick,
    PreviousBlock,
    NextBlock,
    Palette,
    SmallerBrush,
    LargerBrush,
    BallOrCube,
    Mark,
    RaiseTop,
    LowerTop,
    Deselect,
    Fill,
    Erase,
    Copy,
    Cut,
    Paste,
    Turn,
    Mirror,
    Undo,
    Redo,
}

impl Action {
    /// Whether a key that is held does it again and again.
    pub(crate) fn repeats(self) -> bool {
        use Tool::*;
        matches!(
            self,
            Self::Build(
                PreviousBlock
                    | NextBlock
                    | SmallerBrush
                    | LargerBrush
                    | RaiseTop
                    | LowerTop
                    | Undo
                    | Redo
            )
        )
    }
}

/// One line of the help, and the inputs that it is about.
struct Control(&'static [(Input, Action)], &'static str);

#[rustfmt::skip]
const CONTROLS: &[Control] = {
    use {Action::*, Input::*, KeyCode as K, Motion::*, Tool::*};
    &[
        Control(&[(Key(K::KeyW), Move(Forward)), (Key(K::KeyA), Move(Left)), (Key(K::KeyS), Move(Back)), (Key(K::KeyD), Move(Right))],
            "fly or walk"),
        Control(&[(Key(K::Space), Move(Up)), (Key(K::ShiftLeft), Move(Down)), (Key(K::ShiftRight), Move(Down))],
            "rise, sink; on foot, jump, crouch"),
        Control(&[(Key(K::ControlLeft), Move(Hurry)), (Key(K::ControlRight), Move(Hurry))],
            "go faster"),
        Control(&[(Wheel, Scroll)],
            "change the speed of flight, or the palette's page"),
        Control(&[(Key(K::ArrowUp), Move(LookUp)), (Key(K::ArrowDown), Move(LookDown)), (Key(K::ArrowLeft), Move(LookLeft)),
                  (Key(K::ArrowRight), Move(LookRight)), (Drag, Look)],
            "look"),
        Control(&[(Key(K::KeyF), WalkOrFly)],
            "walk, or fly again"),
        Control(&[(Key(K::Home), GoHome)],
            "fly back to the world's own starting view"),
        Control(&[(Click(MouseButton::Left), Build(Dig)), (Click(MouseButton::Right), Build(Place))],
            "dig, place"),
        Control(&[(Click(MouseButton::Middle), Build(Pick))],
            "choose the block under the pointer"),
        Control(&[(Key(K::KeyQ), Build(PreviousBlock)), (Key(K::KeyE), Build(NextBlock))],
            "choose the previous or next block"),
        Control(&[(Key(K::Tab), Build(Palette))],
            "open or close the palette of blocks"),
        Control(&[(Key(K::BracketLeft), Build(SmallerBrush)), (Key(K::BracketRight), Build(LargerBrush)), (Key(K::KeyB), Build(BallOrCube))],
            "shrink or grow the brush; make it a ball or a cube"),
        Control(&[(Key(K::KeyM), Build(Mark)), (Key(K::Backspace), Build(Deselect))],
            "mark a corner of the selection; select nothing"),
        Control(&[(Key(K::PageUp), Build(RaiseTop)), (Key(K::PageDown), Build(LowerTop))],
            "raise or lower the selection's top"),
        Control(&[(Key(K::Enter), Build(Fill)), (Key(K::Delete), Build(Erase))],
            "fill the selection with the block, or with air"),
        Control(&[(Key(K::KeyC), Build(Copy)), (Key(K::KeyX), Build(Cut))],
            "copy or cut the selection"),
        Control(&[(Key(K::KeyV), Build(Paste))],
            "take up the copy to place it, or put it away"),
        Control(&[(Key(K::KeyT), Build(Turn)), (Key(K::KeyG), Build(Mirror))],
            "turn or mirror the copy"),
        Control(&[(Key(K::KeyZ), Build(Undo)), (Key(K::KeyY), Build(Redo))],
            "undo, redo"),
        Control(&[(Key(K::KeyR), Rewind)],
            "hold to rewind the bodies and the debris"),
        Control(&[(Key(K::Minus), ShorterView), (Key(K::Equal), LongerView)],
            "halve or double the view distance"),
        Control(&[(Key(K::Comma), LessDetail), (Key(K::Period), MoreDetail)],
            "lower or raise the detail distance"),
        Control(&[(Key(K::F1), Help), (Key(K::KeyH), Help)],
            "show or hide these controls"),
        Control(&[(Key(K::F3), NextOverlay)],
            "show less of the overlay, or all of it again"),
        Control(&[(Key(K::F4), NextTint)],
            "tint the chunks by state, by level, or not at all"),
        Control(&[(Key(K::F5), Save)],
            "save now; a world that is not a save becomes world.voxweir"),
        Control(&[(Key(K::Escape), Quit)],
            "close the palette or the help, or else quit, keeping all edits"),
    ]
};

fn bindings() -> impl Iterator<Item = (Input, Action)> {
    CONTROLS.iter().flat_map(|control| control.0).copied()
}

impl Input {
    pub(crate) fn action(self) -> Option<Action> {
        bindings().find_map(|(input, action)| (input == self).then_some(action))
    }

    /// What it is called on a US keyboard. Keys that do the same share a name.
    fn name(self) -> String {
        let name = match self {
            Self::Click(button) => return format!("{button:?} click").to_lowercase(),
            Self::Drag => "drag",
            Self::Wheel => "wheel",
            Self::Key(key) => match key {
                KeyCode::ShiftLeft | KeyCode::ShiftRight => "Shift",
                KeyCode::ControlLeft | KeyCode::ControlRight => "Ctrl",
                KeyCode::ArrowUp
                | KeyCode::ArrowDown
                | KeyCode::ArrowLeft
                | KeyCode::ArrowRight => "arrows",
                KeyCode::BracketLeft => "[",
                KeyCode::BracketRight => "]",
                KeyCode::Minus => "-",
                KeyCode::Equal => "=",
                KeyCode::Comma => "comma",
                KeyCode::Period => "period",
                KeyCode::Escape => "Esc",
                _ => return format!("{key:?}").trim_start_matches("Key").to_owned(),
            },
        };
        name.to_owned()
    }
}

/// The name of an action's first input, for a message.
pub(crate) fn name_of(action: Action) -> String {
    let input = bindings().find(|binding| binding.1 == action);
    input.expect("every action has an input").0.name()
}

/// The inputs of each control, and what they do.
fn rows() -> impl Iterator<Item = (String, &'static str)> {
    CONTROLS.iter().map(|Control(bindings, does)| {
        let mut names: Vec<_> = bindings.iter().map(|(input, _)| input.name()).collect();
        names.dedup();
        (names.join(", "), *does)
    })
}

/// Every control, a line each, in two columns.
pub(crate) fn help() -> Vec<String> {
    let width = rows().map(|(inputs, _)| inputs.len()).max().unwrap_or(0);
    (rows().map(|(inputs, does)| format!("{inputs:width$}  {does}"))).collect()
}

/// The few controls that lead to the rest.
pub(crate) fn hint() -> String {
    let first = [
        (Action::Help, "all controls"),
        (Action::Look, "look"),
        (Action::Build(Tool::Dig), "dig"),
        (Action::Build(Tool::Place), "place"),
        (Action::Build(Tool::Palette), "blocks"),
        (Action::WalkOrFly, "walk"),
    ];
    (first.map(|(action, does)| format!("{} {does}", name_of(action)))).join(" | ")
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_input_does_two_things() {
        let mut seen = HashSet::new();
        for (input, _) in bindings() {
            assert!(seen.insert(input), "{input:?}");
        }
    }

    #[test]
    fn the_manual_has_the_same_table() {
        let manual = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/app.md");
        let table = rows().map(|(inputs, does)| format!("| {inputs} | {does} |\n"));
        let table = format!("|---|---|\n{}\n", String::from_iter(table));
        let manual = std::fs::read_to_string(manual).unwrap().replace('\r', "");
        assert!(manual.contains(&table), "docs/app.md should have:\n{table}");
    }
}

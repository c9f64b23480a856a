//! Drops a file on an X11 window as a file manager would, which `xdotool` cannot. `scripts/test-window.sh` runs it:
//! `drop WINDOW_ID ABSOLUTE_PATH`.

use std::error::Error;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{self, ClientMessageEvent, ConnectionExt, EventMask, PropMode, WindowClass};
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

const XDND_VERSION: u32 = 5;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, target, file] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: drop WINDOW_ID ABSOLUTE_PATH".into());
    };
    let (target, (display, screen)) = (target.parse()?, x11rb::connect(None)?);
    let atom =
        |name: &str| Ok::<_, Box<dyn Error>>(display.intern_atom(false, name.as_bytes())?.reply()?.atom);
    let (own, root) = (display.generate_id()?, display.setup().roots[screen].root);
    display.create_window(0, own, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &Default::default())?;
    display.set_selection_owner(own, atom("XdndSelection")?, CURRENT_TIME)?;
    let send = |name, [a, b, c, d]: [u32; 4]| {
        let message = ClientMessageEvent::new(32, target, atom(name)?, [own, a, b, c, d]);
        Ok::<_, Box<dyn Error>>(display.send_event(false, target, EventMask::NO_EVENT, message)?.check()?)
    };
    send("XdndEnter", [XDND_VERSION << 24, atom("text/uri-list")?, NONE, NONE])?;
    send("XdndPosition", [0, 0, CURRENT_TIME, atom("XdndActionCopy")?])?;
    let request = loop {
        if let Event::SelectionRequest(request) = display.wait_for_event()? {
            break request;
        }
    };
    let xproto::SelectionRequestEvent { time, requestor, selection, target: kind, property, .. } = request;
    let address = format!("file://{}\r\n", file.replace('%', "%25").replace(' ', "%20"));
    display.change_property8(PropMode::REPLACE, requestor, property, kind, address.as_bytes())?;
    let response_type = xproto::SELECTION_NOTIFY_EVENT;
    let notice = xproto::SelectionNotifyEvent {
        response_type,
        sequence: 0,
        time,
        requestor,
        selection,
        target: kind,
        property,
    };
    display.send_event(false, requestor, EventMask::NO_EVENT, notice)?;
    send("XdndDrop", [0, CURRENT_TIME, 0, 0])?;
    let finished = atom("XdndFinished")?;
    while !matches!(display.wait_for_event()?, Event::ClientMessage(message) if message.type_ == finished) {}
    Ok(())
}

/** The types of event that have an `on…` attribute. */

/** On elements, documents and the window. */
export const GLOBAL_HANDLERS = `abort animationcancel animationend animationiteration animationstart auxclick
beforeinput beforetoggle blur cancel canplay canplaythrough change click close contextmenu copy cut dblclick drag
dragend dragenter dragleave dragover dragstart drop durationchange emptied ended error focus formdata
gotpointercapture input invalid keydown keypress keyup load loadeddata loadedmetadata loadstart lostpointercapture
mousedown mouseenter mouseleave mousemove mouseout mouseover mouseup paste pause play playing pointercancel pointerdown
pointerenter pointerleave pointermove pointerout pointerover pointerup progress ratechange reset resize scroll
scrollend seeked seeking select selectionchange selectstart slotchange stalled submit suspend timeupdate toggle
transitioncancel transitionend transitionrun transitionstart volumechange waiting wheel`.split(/\s/);

/** On the window. Those of `<body>` stand for the window's. */
export const WINDOW_HANDLERS = `afterprint beforeprint beforeunload blur error focus hashchange languagechange load
message messageerror offline online pagehide pageshow popstate rejectionhandled resize scroll storage
unhandledrejection unload`.split(/\s/);

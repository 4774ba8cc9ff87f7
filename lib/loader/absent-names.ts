/** What the real hosts have and rondo lacks. tools/list-absent.mjs writes this file, and explains the marks. */

export const ON_NODE: string = `
.QuotaExceededError .Storage .URLPattern .sessionStorage Error.prepareStackTrace Intl.DurationFormat JSON.isRawJSON
JSON.rawJSON WebAssembly.JSTag WebAssembly.SuspendError WebAssembly.Suspending WebAssembly.promising
async_hooks.asyncWrapProviders console.context console.createTask crypto.prng crypto.rng
diagnostics_channel.BoundedChannel diagnostics_channel.boundedChannel ffi.exportArrayBuffer ffi.exportArrayBufferView
ffi.exportBuffer ffi.exportString ffi.getCurrentEventLoop ffi.getFloat32 ffi.getFloat64 ffi.getInt16 ffi.getInt32
ffi.getInt64 ffi.getInt8 ffi.getRawPointer ffi.getUint16 ffi.getUint32 ffi.getUint64 ffi.getUint8 ffi.setFloat32
ffi.setFloat64 ffi.setInt16 ffi.setInt32 ffi.setInt64 ffi.setInt8 ffi.setUint16 ffi.setUint32 ffi.setUint64
ffi.setUint8 ffi.toArrayBuffer ffi.toBuffer ffi.toString ffi.types fs.Utf8Stream homedir.withoutStackTrace
hostname.withoutStackTrace inspector.DOMStorage inspector.Network inspector.NetworkResources inspector.console
inspector/promises.DOMStorage inspector/promises.Network inspector/promises.NetworkResources inspector/promises.console
inspector/promises.url navigator.locks perf_hooks.PerformanceResourceTiming perf_hooks.constants
perf_hooks.createSlidingWindowHistogram perf_hooks.eventLoopUtilization perf_hooks.importHistogram
performance.eventLoopUtilization performance.nodeTiming performance.setResourceTimingBufferSize
process.addUncaughtExceptionCaptureCallback process.moduleLoadList process.report repl.builtinModules
repl.isValidSyntax repl.writer sqlite.constants startupSnapshot.addDeserializeCallback
startupSnapshot.addSerializeCallback startupSnapshot.setDeserializeMainFunction stream/web.ReadableStreamTee
tls.convertALPNProtocols tls.getCertificateCompressionAlgorithms tls.rootCertificates uptime.withoutStackTrace
url.URLPattern util.debounce util.setTraceSigInt util.throttle validateHeaderName.withoutStackTrace
validateHeaderValue.withoutStackTrace worker_threads.locks
`;

export const IN_A_PAGE: string = `
#activeViewTransition #adAuctionComponents #alinkColor #altitudeAngle #ariaActionsElements #ariaActiveDescendantElement
#ariaBrailleLabel #ariaBrailleRoleDescription #ariaColIndexText #ariaControlsElements #ariaDescribedByElements
#ariaDetailsElements #ariaErrorMessageElements #ariaFlowToElements #ariaLabelledByElements #ariaNotify #ariaRelevant
#ariaRowIndexText #attributeStyleMap #attributionSrc #autoIncrement #azimuthAngle #baseNode #baseOffset #booleanValue
#boundingClientRect #browsingTopics #canLoadAdAuctionFencedFrame #captureEvents #caretPositionFromPoint
#caretRangeFromPoint #clearAppBadge #clearOriginJoinedAdInterestGroups #clearResourceTimings #commitStyles
#computedStyleMap #containsNode #cpuPerformance #createAuctionNonce #cssFloat #currentCSSZoom #currentSrc
#customElementRegistry #dataLoss #dataLossMessage #deprecatedReplaceInURN #deprecatedRunAdAuctionEnforcesKAnonymity
#deprecatedURNToURL #designMode #deviceMemory #devicePosture #doNotTrack #editContext #elementFromPoint #elementTiming
#elementsFromPoint #eventCounts #execCommand #exitFullscreen #exitPictureInPicture #exitPointerLock #extentNode
#extentOffset #featurePolicy #fetchPriority #focusGroup #focusGroupStart #fragmentDirective #fromElement
#fullscreenElement #fullscreenEnabled #getBattery #getCoalescedEvents #getComposedRanges #getGamepads
#getInstalledRelatedApps #getInterestGroupAdAuctionData #getKeyframes #getPredictedEvents #getTargetRanges
#getUserMedia #hasPrivateToken #hasRedemptionRecord #hasStorageAccess #hasUAVisualTransition
#hasUnpartitionedCookieAccess #indexNames #initCompositionEvent #initStorageEvent #initTextEvent #inputEncoding
#interactionCount #intersectionRect #invalidIteratorState #isVisible #javaEnabled #joinAdInterestGroup
#lastModifiedDate #leaveAdInterestGroup #linkColor #longDesc #lowerOpen #mediaCapabilities #mediaDevices #mediaSession
#mimeTypes #moveBefore #multiEntry #naturalHeight #naturalWidth #navigationId #newVersion #numberValue
#objectStoreNames #oldVersion #outerText #overallProgress #ownerNode #ownerRule #parentRule #parentStyleSheet
#pdfViewerEnabled #persistentDeviceId #pictureInPictureElement #pictureInPictureEnabled #pointerLockElement #productSub
#protectedAudience #pseudoTarget #queryCommandEnabled #queryCommandIndeterm #queryCommandState #queryCommandSupported
#queryCommandValue #rangeEnd #rangeStart #referenceTarget #registerProtocolHandler #releaseEvents #removeRule
#requestFullscreen #requestMIDIAccess #requestMediaKeySystemAccess #requestPointerLock #requestStorageAccess
#resultType #rootBounds #rootElement #runAdAuction #scrollIntoViewIfNeeded #serviceWorker #setAppBadge
#setAttributionReporting #setHTMLUnsafe #setKeyframes #setPosition #setPrivateToken #setResourceTimingBufferSize
#singleNodeValue #snapshotLength #sourceCapabilities #startViewTransition #storageBuckets #stringValue #styleMap
#targetAddressSpace #toElement #toTemporalInstant #trackVisibility #transitionProperty #unregisterProtocolHandler
#updateAdInterestGroups #upperOpen #userActivation #userAgentData #vendorSub #virtualKeyboard #virtualKeyboardPolicy
#vlinkColor #wakeLock #wasDiscarded #webkitCancelFullScreen #webkitCurrentFullScreenElement #webkitExitFullscreen
#webkitFullscreenElement #webkitFullscreenEnabled #webkitGetUserMedia #webkitHidden #webkitIsFullScreen
#webkitPersistentStorage #webkitRelativePath #webkitRequestFullScreen #webkitRequestFullscreen #webkitTemporaryStorage
#webkitVisibilityState #wheelDelta #wheelDeltaX #wheelDeltaY #windowControlsOverlay #writingSuggestions #xmlEncoding
#xmlStandalone #xmlVersion .AbsoluteOrientationSensor .AbstractRange .Accelerometer .AnalyserNode .AnimationEffect
.AnimationPlaybackEvent .AnimationTimeline .AnimationTrigger .Audio .AudioBuffer .AudioBufferSourceNode .AudioContext
.AudioData .AudioDecoder .AudioDestinationNode .AudioEncoder .AudioListener .AudioNode .AudioParam .AudioParamMap
.AudioPlaybackStats .AudioProcessingEvent .AudioScheduledSourceNode .AudioSinkInfo .AudioWorklet .AudioWorkletNode
.AuthenticatorAssertionResponse .AuthenticatorAttestationResponse .AuthenticatorResponse .BackgroundFetchManager
.BackgroundFetchRecord .BackgroundFetchRegistration .BarProp .BaseAudioContext .BatteryManager
.BeforeInstallPromptEvent .BeforeUnloadEvent .BiquadFilterNode .BlobEvent .BrowserCaptureMediaStreamTrack
.CSPViolationReportBody .CSSConditionRule .CSSContainerRule .CSSCounterStyleRule .CSSFontFaceRule
.CSSFontFeatureValuesRule .CSSFontPaletteValuesRule .CSSFunctionDeclarations .CSSFunctionDescriptors .CSSFunctionRule
.CSSImageValue .CSSImportRule .CSSKeyframeRule .CSSKeyframesRule .CSSKeywordValue .CSSLayerBlockRule
.CSSLayerStatementRule .CSSMarginRule .CSSMathClamp .CSSMathInvert .CSSMathMax .CSSMathMin .CSSMathNegate
.CSSMathProduct .CSSMathSum .CSSMathValue .CSSMatrixComponent .CSSMediaRule .CSSNamespaceRule .CSSNestedDeclarations
.CSSNumericArray .CSSNumericValue .CSSPageRule .CSSPerspective .CSSPositionTryDescriptors .CSSPositionTryRule
.CSSPositionValue .CSSPropertyRule .CSSPseudoElement .CSSRotate .CSSRuleList .CSSScale .CSSScopeRule .CSSSkew .CSSSkewX
.CSSSkewY .CSSStartingStyleRule .CSSStyleValue .CSSSupportsRule .CSSTransformComponent .CSSTransformValue .CSSTranslate
.CSSUnitValue .CSSUnparsedValue .CSSVariableReferenceValue .CSSViewTransitionRule .Cache .CacheStorage
.CanvasCaptureMediaStreamTrack .CanvasGradient .CanvasPattern .CanvasRenderingContext2D .CaptureController
.CaretPosition .ChannelMergerNode .ChannelSplitterNode .ChapterInformation .CharacterBoundsUpdateEvent
.ClipboardChangeEvent .ClipboardItem .CloseWatcher .ConstantSourceNode .ContentVisibilityAutoStateChangeEvent
.ConvolverNode .CookieChangeEvent .CookieStore .CookieStoreManager .CrashReportContext .CreateMonitor .Credential
.CredentialsContainer .CropTarget .CustomStateSet .DOMError .DOMMatrix .DOMMatrixReadOnly .DOMPoint .DOMPointReadOnly
.DOMQuad .DOMRectList .DOMRectReadOnly .DOMStringList .DataTransfer .DataTransferItem .DataTransferItemList .DelayNode
.DelegatedInkTrailPresenter .DeviceMotionEvent .DeviceMotionEventAcceleration .DeviceMotionEventRotationRate
.DeviceOrientationEvent .DevicePosture .DigitalCredential .DocumentPictureInPicture .DocumentPictureInPictureEvent
.DocumentTimeline .DynamicsCompressorNode .EditContext .EncodedAudioChunk .EncodedVideoChunk .EventCounts .External
.EyeDropper .FeaturePolicy .FederatedCredential .Fence .FencedFrameConfig .FetchLaterResult .FileList
.FileSystemDirectoryHandle .FileSystemFileHandle .FileSystemHandle .FileSystemObserver .FileSystemWritableFileStream
.FontData .FontFace .FontFaceSet .FontFaceSetLoadEvent .FormDataEvent .FragmentDirective .GPU .GPUAdapter
.GPUAdapterInfo .GPUBindGroup .GPUBindGroupLayout .GPUBuffer .GPUBufferUsage .GPUCanvasContext .GPUColorWrite
.GPUCommandBuffer .GPUCommandEncoder .GPUCompilationInfo .GPUCompilationMessage .GPUComputePassEncoder
.GPUComputePipeline .GPUDevice .GPUDeviceLostInfo .GPUError .GPUExternalTexture .GPUInternalError .GPUMapMode
.GPUOutOfMemoryError .GPUPipelineError .GPUPipelineLayout .GPUQuerySet .GPUQueue .GPURenderBundle
.GPURenderBundleEncoder .GPURenderPassEncoder .GPURenderPipeline .GPUSampler .GPUShaderModule .GPUShaderStage
.GPUSupportedFeatures .GPUSupportedLimits .GPUTexture .GPUTextureUsage .GPUTextureView .GPUUncapturedErrorEvent
.GPUValidationError .GainNode .Gamepad .GamepadButton .GamepadEvent .GamepadHapticActuator .Geolocation
.GeolocationCoordinates .GeolocationPosition .GeolocationPositionError .GravitySensor .Gyroscope .HID
.HIDConnectionEvent .HIDDevice .HIDInputReportEvent .HTMLAllCollection .HTMLAnchorElement .HTMLAreaElement
.HTMLAudioElement .HTMLBRElement .HTMLBaseElement .HTMLBodyElement .HTMLButtonElement .HTMLCameraElement
.HTMLCanvasElement .HTMLDListElement .HTMLDataElement .HTMLDataListElement .HTMLDetailsElement .HTMLDialogElement
.HTMLDirectoryElement .HTMLDivElement .HTMLEmbedElement .HTMLFencedFrameElement .HTMLFieldSetElement .HTMLFontElement
.HTMLFormElement .HTMLFrameElement .HTMLFrameSetElement .HTMLGeolocationElement .HTMLHRElement .HTMLHeadElement
.HTMLHeadingElement .HTMLHtmlElement .HTMLIFrameElement .HTMLImageElement .HTMLInputElement .HTMLLIElement
.HTMLLabelElement .HTMLLegendElement .HTMLLinkElement .HTMLMapElement .HTMLMarqueeElement .HTMLMediaElement
.HTMLMenuElement .HTMLMetaElement .HTMLMeterElement .HTMLMicrophoneElement .HTMLModElement .HTMLOListElement
.HTMLObjectElement .HTMLOptGroupElement .HTMLOptionElement .HTMLOutputElement .HTMLParagraphElement .HTMLParamElement
.HTMLPictureElement .HTMLPreElement .HTMLProgressElement .HTMLQuoteElement .HTMLScriptElement .HTMLSelectElement
.HTMLSelectedContentElement .HTMLSlotElement .HTMLSourceElement .HTMLSpanElement .HTMLStyleElement
.HTMLTableCaptionElement .HTMLTableCellElement .HTMLTableColElement .HTMLTableElement .HTMLTableRowElement
.HTMLTableSectionElement .HTMLTemplateElement .HTMLTextAreaElement .HTMLTimeElement .HTMLTitleElement .HTMLTrackElement
.HTMLUListElement .HTMLUnknownElement .HTMLUserMediaElement .HTMLVideoElement .Highlight .HighlightRegistry
.IIRFilterNode .IdentityCredential .IdentityCredentialError .IdentityProvider .IdleDetector .ImageBitmap
.ImageBitmapRenderingContext .ImageCapture .ImageData .ImageDecoder .ImageTrack .ImageTrackList .Ink
.InputDeviceCapabilities .InputDeviceInfo .IntegrityViolationReportBody .InteractionContentfulPaint .InterestEvent
.Keyboard .KeyboardLayoutMap .LanguageDetector .LanguageModel .LargestContentfulPaint .LaunchParams .LaunchQueue
.LayoutShift .LayoutShiftAttribution .LinearAccelerationSensor .MIDIAccess .MIDIConnectionEvent .MIDIInput
.MIDIInputMap .MIDIMessageEvent .MIDIOutput .MIDIOutputMap .MIDIPort .MediaCapabilities .MediaDeviceInfo .MediaDevices
.MediaElementAudioSourceNode .MediaEncryptedEvent .MediaError .MediaKeyMessageEvent .MediaKeySession .MediaKeyStatusMap
.MediaKeySystemAccess .MediaKeys .MediaList .MediaMetadata .MediaQueryListEvent .MediaRecorder .MediaSession
.MediaSource .MediaSourceHandle .MediaStream .MediaStreamAudioDestinationNode .MediaStreamAudioSourceNode
.MediaStreamEvent .MediaStreamTrack .MediaStreamTrackAudioStats .MediaStreamTrackEvent .MediaStreamTrackGenerator
.MediaStreamTrackProcessor .MediaStreamTrackVideoStats .MimeType .MimeTypeArray .NavigateEvent .Navigation
.NavigationActivation .NavigationCurrentEntryChangeEvent .NavigationDestination .NavigationHistoryEntry
.NavigationPrecommitController .NavigationPreloadManager .NavigationTransition .NavigatorLogin .NavigatorManagedData
.NavigatorUAData .NetworkInformation .NodeRange .NotRestoredReasonDetails .NotRestoredReasons .Notification
.OTPCredential .Observable .OfflineAudioCompletionEvent .OfflineAudioContext .OffscreenCanvas
.OffscreenCanvasRenderingContext2D .OpaqueRange .OrientationSensor .Origin .OscillatorNode .OverconstrainedError
.PageRevealEvent .PageSwapEvent .PannerNode .PasswordCredential .Path2D .PaymentAddress .PaymentManager
.PaymentMethodChangeEvent .PaymentRequest .PaymentRequestUpdateEvent .PaymentResponse .PerformanceElementTiming
.PerformanceEventTiming .PerformanceLongAnimationFrameTiming .PerformanceLongTaskTiming .PerformanceNavigation
.PerformanceNavigationTiming .PerformancePaintTiming .PerformanceResourceTiming .PerformanceScriptTiming
.PerformanceServerTiming .PerformanceSoftNavigation .PerformanceTiming .PerformanceTimingConfidence
.PeriodicSyncManager .PeriodicWave .PermissionStatus .Permissions .PermissionsPolicy .PictureInPictureEvent
.PictureInPictureWindow .Plugin .PluginArray .Presentation .PresentationAvailability .PresentationConnection
.PresentationConnectionAvailableEvent .PresentationConnectionCloseEvent .PresentationConnectionList
.PresentationReceiver .PresentationRequest .PressureObserver .PressureRecord .Profiler .ProtectedAudience
.PublicKeyCredential .PushManager .PushSubscription .PushSubscriptionOptions .QuotaExceededError .RTCCertificate
.RTCDTMFSender .RTCDTMFToneChangeEvent .RTCDataChannel .RTCDataChannelEvent .RTCDtlsTransport .RTCEncodedAudioFrame
.RTCEncodedVideoFrame .RTCError .RTCErrorEvent .RTCIceCandidate .RTCIceTransport .RTCPeerConnection
.RTCPeerConnectionIceErrorEvent .RTCPeerConnectionIceEvent .RTCRtpReceiver .RTCRtpScriptTransform .RTCRtpSender
.RTCRtpTransceiver .RTCSctpTransport .RTCSessionDescription .RTCStatsReport .RTCTrackEvent .RelativeOrientationSensor
.RemotePlayback .ReportBody .ReportingObserver .RestrictionTarget .SVGAElement .SVGAngle .SVGAnimateElement
.SVGAnimateMotionElement .SVGAnimateTransformElement .SVGAnimatedAngle .SVGAnimatedBoolean .SVGAnimatedEnumeration
.SVGAnimatedInteger .SVGAnimatedLength .SVGAnimatedLengthList .SVGAnimatedNumber .SVGAnimatedNumberList
.SVGAnimatedPreserveAspectRatio .SVGAnimatedRect .SVGAnimatedString .SVGAnimatedTransformList .SVGAnimationElement
.SVGCircleElement .SVGClipPathElement .SVGComponentTransferFunctionElement .SVGDefsElement .SVGDescElement .SVGElement
.SVGEllipseElement .SVGFEBlendElement .SVGFEColorMatrixElement .SVGFEComponentTransferElement .SVGFECompositeElement
.SVGFEConvolveMatrixElement .SVGFEDiffuseLightingElement .SVGFEDisplacementMapElement .SVGFEDistantLightElement
.SVGFEDropShadowElement .SVGFEFloodElement .SVGFEFuncAElement .SVGFEFuncBElement .SVGFEFuncGElement .SVGFEFuncRElement
.SVGFEGaussianBlurElement .SVGFEImageElement .SVGFEMergeElement .SVGFEMergeNodeElement .SVGFEMorphologyElement
.SVGFEOffsetElement .SVGFEPointLightElement .SVGFESpecularLightingElement .SVGFESpotLightElement .SVGFETileElement
.SVGFETurbulenceElement .SVGFilterElement .SVGForeignObjectElement .SVGGElement .SVGGeometryElement .SVGGradientElement
.SVGGraphicsElement .SVGImageElement .SVGLength .SVGLengthList .SVGLineElement .SVGLinearGradientElement
.SVGMPathElement .SVGMarkerElement .SVGMaskElement .SVGMatrix .SVGMetadataElement .SVGNumber .SVGNumberList
.SVGPathElement .SVGPatternElement .SVGPoint .SVGPointList .SVGPolygonElement .SVGPolylineElement
.SVGPreserveAspectRatio .SVGRadialGradientElement .SVGRect .SVGRectElement .SVGSVGElement .SVGScriptElement
.SVGSetElement .SVGStopElement .SVGStringList .SVGStyleElement .SVGSwitchElement .SVGSymbolElement .SVGTSpanElement
.SVGTextContentElement .SVGTextElement .SVGTextPathElement .SVGTextPositioningElement .SVGTitleElement .SVGTransform
.SVGTransformList .SVGUnitTypes .SVGUseElement .SVGViewElement .Sanitizer .Scheduling .Screen .ScreenDetailed
.ScreenDetails .ScreenOrientation .ScriptProcessorNode .ScrollTimeline .SecurityPolicyViolationEvent .Sensor
.SensorErrorEvent .Serial .SerialPort .ServiceWorker .ServiceWorkerContainer .ServiceWorkerRegistration .SharedWorker
.SnapEvent .SourceBuffer .SourceBufferList .SpeechGrammar .SpeechGrammarList .SpeechRecognition
.SpeechRecognitionErrorEvent .SpeechRecognitionEvent .SpeechRecognitionPhrase .SpeechSynthesis
.SpeechSynthesisErrorEvent .SpeechSynthesisEvent .SpeechSynthesisUtterance .SpeechSynthesisVoice .StereoPannerNode
.StorageBucket .StorageBucketManager .StorageManager .StylePropertyMap .StylePropertyMapReadOnly .StyleSheet
.StyleSheetList .Subscriber .Summarizer .SyncManager .TaskAttributionTiming .Temporal .TextFormat
.TextFormatUpdateEvent .TextMetrics .TextTrack .TextTrackCue .TextTrackCueList .TextTrackList .TextUpdateEvent
.TimeRanges .TimelineTrigger .TimelineTriggerRange .TimelineTriggerRangeList .Touch .TouchEvent .TouchList .TrackEvent
.Translator .TrustedHTML .TrustedScript .TrustedScriptURL .TrustedTypePolicy .TrustedTypePolicyFactory .URLPattern .USB
.USBAlternateInterface .USBConfiguration .USBConnectionEvent .USBDevice .USBEndpoint .USBInTransferResult .USBInterface
.USBIsochronousInTransferPacket .USBIsochronousInTransferResult .USBIsochronousOutTransferPacket
.USBIsochronousOutTransferResult .USBOutTransferResult .UserActivation .VTTCue .VideoColorSpace .VideoDecoder
.VideoEncoder .VideoFrame .VideoPlaybackQuality .ViewTimeline .ViewTransition .ViewTransitionTypeSet .Viewport
.VirtualKeyboard .VirtualKeyboardGeometryChangeEvent .VisibilityStateEntry .VisualViewport .WGSLLanguageFeatures
.WakeLock .WakeLockSentinel .WaveShaperNode .WebGL2RenderingContext .WebGLActiveInfo .WebGLBuffer .WebGLContextEvent
.WebGLFramebuffer .WebGLObject .WebGLProgram .WebGLQuery .WebGLRenderbuffer .WebGLRenderingContext .WebGLSampler
.WebGLShader .WebGLShaderPrecisionFormat .WebGLSync .WebGLTexture .WebGLTransformFeedback .WebGLUniformLocation
.WebGLVertexArrayObject .WebKitCSSMatrix .WebKitMutationObserver .WebSocketError .WebSocketStream .WebTransport
.WebTransportBidirectionalStream .WebTransportDatagramDuplexStream .WebTransportError .WindowControlsOverlay
.WindowControlsOverlayGeometryChangeEvent .Worklet .XPathExpression .XRAnchor .XRAnchorSet .XRBoundedReferenceSpace
.XRCPUDepthInformation .XRCamera .XRCompositionLayer .XRCubeLayer .XRCylinderLayer .XRDOMOverlayState
.XRDepthInformation .XREquirectLayer .XRFrame .XRHand .XRHitTestResult .XRHitTestSource .XRInputSource
.XRInputSourceArray .XRInputSourceEvent .XRInputSourcesChangeEvent .XRJointPose .XRJointSpace .XRLayer .XRLayerEvent
.XRLightEstimate .XRLightProbe .XRPlane .XRPlaneSet .XRPose .XRProjectionLayer .XRQuadLayer .XRRay .XRReferenceSpace
.XRReferenceSpaceEvent .XRRenderState .XRRigidTransform .XRSession .XRSessionEvent .XRSpace .XRSubImage .XRSystem
.XRTransientInputHitTestResult .XRTransientInputHitTestSource .XRView .XRViewerPose .XRViewport
.XRVisibilityMaskChangeEvent .XRWebGLBinding .XRWebGLDepthInformation .XRWebGLLayer .XRWebGLSubImage .XSLTProcessor
.caches .captureEvents .chrome .clientInformation .close .cookieStore .crashReport .createImageBitmap
.documentPictureInPicture .external .fetchLater .find .getScreenDetails .launchQueue .locationbar .menubar .moveBy
.moveTo .navigation .personalbar .print .queryLocalFonts .releaseEvents .requestResize .resizeBy .resizeTo .scrollbars
.showDirectoryPicker .showOpenFilePicker .showSaveFilePicker .speechSynthesis .statusbar .stop .styleMedia .toolbar
.trustedTypes .viewport .visualViewport .webkitCancelAnimationFrame .webkitMediaStream .webkitRTCPeerConnection
.webkitRequestAnimationFrame .webkitRequestFileSystem .webkitResolveLocalFileSystemURL .webkitSpeechGrammar
.webkitSpeechGrammarList .webkitSpeechRecognition .webkitSpeechRecognitionError .webkitSpeechRecognitionEvent
.webkitURL .when CSS.Hz CSS.Q CSS.cap CSS.ch CSS.cm CSS.cqb CSS.cqh CSS.cqi CSS.cqmax CSS.cqmin CSS.cqw CSS.deg
CSS.dpcm CSS.dpi CSS.dppx CSS.dvb CSS.dvh CSS.dvi CSS.dvmax CSS.dvmin CSS.dvw CSS.em CSS.ex CSS.fr CSS.grad
CSS.highlights CSS.ic CSS.in CSS.kHz CSS.lh CSS.lvb CSS.lvh CSS.lvi CSS.lvmax CSS.lvmin CSS.lvw CSS.mm CSS.ms
CSS.number CSS.paintWorklet CSS.pc CSS.percent CSS.pt CSS.px CSS.rad CSS.rcap CSS.rch CSS.registerProperty CSS.rem
CSS.rex CSS.ric CSS.rlh CSS.s CSS.svb CSS.svh CSS.svi CSS.svmax CSS.svmin CSS.svw CSS.turn CSS.vb CSS.vh CSS.vi
CSS.vmax CSS.vmin CSS.vw CSS.x Document.parseHTML Document.parseHTMLUnsafe Intl.DurationFormat Intl.v8BreakIterator
Iterator.zip Iterator.zipKeyed JSON.isRawJSON JSON.rawJSON TaskSignal.any WebAssembly.JSTag WebAssembly.SuspendError
WebAssembly.Suspending WebAssembly.promising console.context console.createTask console.memory
customElements.initialize document.all document.anchors document.applets document.ariaNotify document.browsingTopics
document.captureEvents document.caretPositionFromPoint document.caretRangeFromPoint document.clear document.close
document.createNSResolver document.customElementRegistry document.elementFromPoint document.elementsFromPoint
document.execCommand document.exitFullscreen document.exitPictureInPicture document.exitPointerLock
document.featurePolicy document.fonts document.fragmentDirective document.getAnimations document.hasPrivateToken
document.hasRedemptionRecord document.hasStorageAccess document.hasUnpartitionedCookieAccess document.moveBefore
document.open document.plugins document.queryCommandEnabled document.queryCommandIndeterm document.queryCommandState
document.queryCommandSupported document.queryCommandValue document.releaseEvents document.requestStorageAccess
document.startViewTransition document.timeline document.webkitCancelFullScreen document.webkitExitFullscreen
document.when location.ancestorOrigins location.valueOf navigator.adAuctionComponents
navigator.canLoadAdAuctionFencedFrame navigator.clearAppBadge navigator.clearOriginJoinedAdInterestGroups
navigator.connection navigator.createAuctionNonce navigator.credentials navigator.deprecatedReplaceInURN
navigator.deprecatedURNToURL navigator.devicePosture navigator.geolocation navigator.getBattery navigator.getGamepads
navigator.getInstalledRelatedApps navigator.getInterestGroupAdAuctionData navigator.getUserMedia navigator.gpu
navigator.hid navigator.ink navigator.javaEnabled navigator.joinAdInterestGroup navigator.keyboard
navigator.leaveAdInterestGroup navigator.login navigator.managed navigator.mediaCapabilities navigator.mediaDevices
navigator.mediaSession navigator.mimeTypes navigator.permissions navigator.plugins navigator.presentation
navigator.protectedAudience navigator.registerProtocolHandler navigator.requestMIDIAccess
navigator.requestMediaKeySystemAccess navigator.runAdAuction navigator.scheduling navigator.serial
navigator.serviceWorker navigator.setAppBadge navigator.storage navigator.storageBuckets
navigator.unregisterProtocolHandler navigator.updateAdInterestGroups navigator.usb navigator.userActivation
navigator.userAgentData navigator.vibrate navigator.virtualKeyboard navigator.wakeLock navigator.webkitGetUserMedia
navigator.webkitPersistentStorage navigator.webkitTemporaryStorage navigator.windowControlsOverlay navigator.xr
performance.clearResourceTimings performance.eventCounts performance.memory performance.navigation
performance.setResourceTimingBufferSize performance.timing performance.when
`;

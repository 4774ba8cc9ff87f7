
/* The handler that was given for a reaction, from what the promise keeps. Borrowed. */
JSValue microtasks_handler(JSValueConst stored);

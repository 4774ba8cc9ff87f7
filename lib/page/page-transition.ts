import { describeEvent, Event } from '../web/events';

/** @global window */
export const PageTransitionEvent = describeEvent('PageTransitionEvent', Event, { persisted: false });

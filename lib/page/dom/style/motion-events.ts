import { describeEvent, Event } from '../../../web/events';

/** @global window */
export const AnimationEvent = describeEvent('AnimationEvent', Event, {
  animationName: '',
  elapsedTime: 0,
  pseudoElement: '',
});
/** @global window */
export const TransitionEvent = describeEvent('TransitionEvent', Event, {
  propertyName: '',
  elapsedTime: 0,
  pseudoElement: '',
});

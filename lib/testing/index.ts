export { setDefaultClock } from '../wait/real-clock';
export {
  type ShownFrame,
  SimulatedDisplay,
  type SimulatedDisplayOptions,
} from './simulated-display';
export { timerClock } from './timer-clock';
export { type RunOptions, VirtualClock } from './virtual-clock';

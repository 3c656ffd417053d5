export { SimulatedDisplay, type SimulatedDisplayOptions } from './simulated-display';
export { VirtualClock } from './virtual-clock';

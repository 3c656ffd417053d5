export { MediaClock, type MediaClockOptions } from './media-clock';
export {
  type RoundTrip,
  SyncedClock,
  type SyncedClockOptions,
  type SyncStatus,
} from './synced-clock';

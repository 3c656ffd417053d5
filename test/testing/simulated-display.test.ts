import { describe, expect, test } from 'vitest';
import { SimulatedDisplay, VirtualClock } from '../../lib/testing';
import { expectRefusals, times } from '../timing/support';

describe('SimulatedDisplay', () => {
  function setUpScreen(options) {
    const clock = new VirtualClock();
    return { clock, screen: new SimulatedDisplay({ clock, refreshRate: 100, ...options }) };
  }

  test('shows one frame per vblank, and blocks while its queue is full', () => {
    const { clock, screen } = setUpScreen({ origin: 3, queueDepth: 2 });
    const shown = times(4, (id) => `${screen.present({ id })} from ${clock.now()}`);
    expect(shown).toEqual(['3 from 0', '13 from 0', '23 from 3', '33 from 13']);
  });

  test('holds a frame until the vblank nearest to presentAt, and delays its feedback', () => {
    const { clock, screen } = setUpScreen({ feedbackDelayMs: 15 });
    clock.advance(4);
    screen.present({ id: 7, presentAt: 31 });
    clock.advance(40);
    expect(screen.poll()).toEqual([]);
    clock.advance(1);
    expect([screen.poll(), screen.poll()]).toEqual([[{ id: 7, at: 30, readyAt: 4 }], []]);
  });

  test('refuses bad options', () => {
    expect(() => new SimulatedDisplay({})).toThrow(/clock must be a Clock/);
    for (const name of ['refreshRate', 'queueDepth', 'feedbackDelayMs']) {
      expectRefusals(name, (value) => setUpScreen({ [name]: value }));
    }
  });
});

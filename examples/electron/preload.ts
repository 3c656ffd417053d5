import { ipcRenderer } from 'electron';

// A port cannot cross the context bridge, but it can travel in a message to the page.
ipcRenderer.on('simulation', (event) => window.postMessage('simulation', '*', event.ports));

import { console } from '../web/console';

export = console;

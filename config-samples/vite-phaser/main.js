import { attach } from 'jade-vfs/phaser';
import Phaser from 'phaser';
import { openVfs } from 'virtual:jade-vfs';

class Level extends Phaser.Scene {
  preload() {
    this.load.json('level', 'levels/first.json');
    this.load.image('gem', 'sprites/gem.png');
  }

  create() {
    this.level = this.cache.json.get('level');
    document.title = this.level.title;
    this.gem = this.add.image(160, 120, 'gem');
  }

  update(time) {
    this.gem.rotation = (this.level.spin * time) / 1000;
  }
}

const settings = { width: 320, height: 240, backgroundColor: '#10202a', scene: Level };
attach(await openVfs(), new Phaser.Game(settings));

async function brew(drink) {
  console.log(`boil for ${drink}`);
  console.log(`pour ${drink}`);
}

async function serve() {
  await brew('tea');
  console.log('serve tea');
}

serve();
brew('coffee');
console.log('script ends');

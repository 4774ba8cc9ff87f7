requestAnimationFrame(()=>{setTimeout(()=>console.log('timer'),10);requestAnimationFrame(()=>console.log('frame'))});

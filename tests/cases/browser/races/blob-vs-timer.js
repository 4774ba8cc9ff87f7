new Blob(['a']).text().then(()=>console.log('blob'));setTimeout(()=>console.log('timer'))
